<mujoco model="arm">
  <option timestep="0.01" integrator="implicitfast"/>
  <default>
    <joint axis="0 1 0" damping="0.5" armature="0.02"/>
    <geom type="capsule" fromto="0 0 0 0 0 -0.3" size="0.025" contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <body name="upper" pos="0 0 1">
      <joint name="shoulder"/>
      <geom/>
      <body name="fore" pos="0 0 -0.3">
        <joint name="elbow"/>
        <geom/>
        <body name="hand" pos="0 0 -0.3">
          <joint name="wrist"/>
          <geom/>
          <site name="tip" pos="0 0 -0.3"/>
        </body>
      </body>
    </body>
    <body name="target" pos="0 0 1" gravcomp="1">
      <joint type="slide" axis="1 0 0" damping="100"/>
      <joint type="slide" axis="0 0 1" damping="100"/>
      <geom type="box" fromto="0 -0.02 0 0 0.02 0" size="0.02 0.02" rgba="1 0 0 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="shoulder" ctrlrange="-15 15"/>
    <motor joint="elbow" ctrlrange="-8 8"/>
    <motor joint="wrist" ctrlrange="-3 3"/>
  </actuator>
</mujoco>
