<mujoco model="dog">
  <option timestep="0.01" integrator="implicitfast"/>
  <default>
    <joint axis="0 1 0" damping="0.3" armature="0.01"/>
    <geom contype="0" conaffinity="0" rgba="0.85 0.55 0.25 1"/>
    <position kp="25" inheritrange="1" forcerange="-10 10"/>
    <default class="leg">
      <geom type="capsule" fromto="0 0 0 0 0 -0.16" size="0.018" mass="0.25"/>
    </default>
    <default class="foot">
      <geom type="sphere" pos="0 0 -0.16" size="0.025" mass="0.05" contype="1"/>
    </default>
  </default>
  <worldbody>
    <light pos="0 0 3" dir="0 0 -1" directional="true"/>
    <geom name="ground" type="plane" size="0 0 1" conaffinity="1" rgba="0.8 0.8 0.8 1"/>
    <body name="torso" pos="0 0 0.35">
      <freejoint/>
      <geom type="box" size="0.24 0.09 0.04" mass="5" contype="1"/>
      <body name="front_left_thigh" pos="0.2 0.11 0">
        <joint name="front_left_hip" range="-20 80"/>
        <geom class="leg"/>
        <body name="front_left_shin" pos="0 0 -0.16">
          <joint name="front_left_knee" range="-110 -10"/>
          <geom class="leg"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="front_right_thigh" pos="0.2 -0.11 0">
        <joint name="front_right_hip" range="-20 80"/>
        <geom class="leg"/>
        <body name="front_right_shin" pos="0 0 -0.16">
          <joint name="front_right_knee" range="-110 -10"/>
          <geom class="leg"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="back_left_thigh" pos="-0.2 0.11 0">
        <joint name="back_left_hip" range="-20 80"/>
        <geom class="leg"/>
        <body name="back_left_shin" pos="0 0 -0.16">
          <joint name="back_left_knee" range="-110 -10"/>
          <geom class="leg"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="back_right_thigh" pos="-0.2 -0.11 0">
        <joint name="back_right_hip" range="-20 80"/>
        <geom class="leg"/>
        <body name="back_right_shin" pos="0 0 -0.16">
          <joint name="back_right_knee" range="-110 -10"/>
          <geom class="leg"/>
          <geom class="foot"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="front_left_hip"/>
    <position joint="front_left_knee"/>
    <position joint="front_right_hip"/>
    <position joint="front_right_knee"/>
    <position joint="back_left_hip"/>
    <position joint="back_left_knee"/>
    <position joint="back_right_hip"/>
    <position joint="back_right_knee"/>
  </actuator>
  <keyframe>
    <key name="start" qpos="0 0 0.305 1 0 0 0 0.52 -1.05 0.52 -1.05 0.52 -1.05 0.52 -1.05"/>
  </keyframe>
</mujoco>
