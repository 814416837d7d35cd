<?xml version="1.0"?>
<!-- The arm's kinematics, limits and speeds are read from this file. -->
<robot name="inspector">
  <material name="body"><color rgba="0.25 0.27 0.3 1"/></material>
  <material name="arm"><color rgba="0.9 0.9 0.9 1"/></material>

  <link name="base_link">
    <visual><origin xyz="0 0 0.14"/><geometry><box size="0.63 0.55 0.24"/></geometry><material name="body"/></visual>
    <collision><origin xyz="0 0 0.14"/><geometry><box size="0.63 0.55 0.24"/></geometry></collision>
  </link>

  <link name="laser_link"/>
  <joint name="laser_mount" type="fixed">
    <parent link="base_link"/><child link="laser_link"/><origin xyz="0.25 0 0.3"/>
  </joint>

  <link name="mast_link">
    <visual><origin xyz="0 0 0.87"/><geometry><box size="0.08 0.08 1.74"/></geometry><material name="body"/></visual>
  </link>
  <joint name="mast" type="fixed">
    <parent link="base_link"/><child link="mast_link"/><origin xyz="-0.27 0 0.26"/>
  </joint>

  <link name="carriage_link">
    <visual><origin xyz="0.05 0 0"/><geometry><box size="0.2 0.1 0.08"/></geometry><material name="body"/></visual>
  </link>
  <joint name="lift" type="prismatic">
    <parent link="mast_link"/><child link="carriage_link"/><origin xyz="0 0 0.8"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.9" velocity="0.25" effort="300"/>
  </joint>

  <link name="upper_arm_link">
    <visual><origin xyz="0.175 0 0"/><geometry><box size="0.41 0.06 0.04"/></geometry><material name="arm"/></visual>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="carriage_link"/><child link="upper_arm_link"/><origin xyz="0.14 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.0" upper="2.0" velocity="1.2" effort="30"/>
  </joint>

  <link name="forearm_link">
    <visual><origin xyz="0.175 0 0"/><geometry><box size="0.41 0.06 0.04"/></geometry><material name="arm"/></visual>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/><origin xyz="0.35 0 -0.05"/><axis xyz="0 0 1"/>
    <limit lower="-2.7" upper="2.7" velocity="1.5" effort="20"/>
  </joint>

  <link name="wrist_link"/>
  <joint name="pan" type="revolute">
    <parent link="forearm_link"/><child link="wrist_link"/><origin xyz="0.35 0 -0.04"/><axis xyz="0 0 1"/>
    <limit lower="-3.141593" upper="3.141593" velocity="1.5" effort="5"/>
  </joint>

  <!-- Positive tilt looks down. -->
  <link name="head_link">
    <visual><origin xyz="-0.03 0 0"/><geometry><box size="0.06 0.14 0.08"/></geometry><material name="body"/></visual>
  </link>
  <joint name="tilt" type="revolute">
    <parent link="wrist_link"/><child link="head_link"/><origin xyz="0 0 -0.07"/><axis xyz="0 1 0"/>
    <limit lower="-1.570797" upper="1.570797" velocity="1.5" effort="5"/>
  </joint>

  <link name="camera_color_optical_frame"/>
  <joint name="camera_mount" type="fixed">
    <parent link="head_link"/><child link="camera_color_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 -1.5707963267948966"/>
  </joint>

  <link name="thermal_optical_frame"/>
  <joint name="thermal_mount" type="fixed">
    <parent link="head_link"/><child link="thermal_optical_frame"/>
    <origin xyz="0 0.05 0" rpy="-1.5707963267948966 0 -1.5707963267948966"/>
  </joint>
</robot>
