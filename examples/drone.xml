<mujoco model="drone">
  <option timestep="0.02" integrator="implicitfast"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <motor ctrlrange="0 5"/>
  </default>
  <worldbody>
    <geom name="ground" type="plane" size="0 0 1" rgba="0.8 0.8 0.8 1"/>
    <body name="frame" pos="0 0 2">
      <freejoint/>
      <geom type="box" size="0.2 0.02 0.01" mass="0.5"/>
      <geom type="box" size="0.02 0.2 0.01" mass="0.5"/>
      <site name="front" pos="0.2 0 0"/>
      <site name="left" pos="0 0.2 0"/>
      <site name="back" pos="-0.2 0 0"/>
      <site name="right" pos="0 -0.2 0"/>
    </body>
  </worldbody>
  <actuator>
    <motor site="front" gear="0 0 1 0 0 0.03"/>
    <motor site="left" gear="0 0 1 0 0 -0.03"/>
    <motor site="back" gear="0 0 1 0 0 0.03"/>
    <motor site="right" gear="0 0 1 0 0 -0.03"/>
  </actuator>
</mujoco>
