<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="body"><color rgba="0.25 0.27 0.3 1"/></material>
  <material name="arm"><color rgba="0.9 0.9 0.9 1"/></material>
  <material name="tyre"><color rgba="0.05 0.05 0.05 1"/></material>

  <xacro:macro name="box_link" params="name mass xyz x y z colour:=body">
    <link name="${name}">
      <visual>
        <origin xyz="${xyz}"/><geometry><box size="${x} ${y} ${z}"/></geometry>
        <material name="${colour}"/>
      </visual>
      <collision><origin xyz="${xyz}"/><geometry><box size="${x} ${y} ${z}"/></geometry></collision>
      <inertial>
        <origin xyz="${xyz}"/><mass value="${mass}"/>
        <inertia ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}"
                 izz="${mass * (x*x + y*y) / 12}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
  </xacro:macro>

  <xacro:macro name="mount" params="name parent child pose">
    <joint name="${name}" type="fixed">
      <parent link="${parent}"/><child link="${child}"/>
      <origin xyz="${' '.join(pose.split()[:3])}" rpy="${' '.join(pose.split()[3:])}"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="lens" params="name parent pose">
    <link name="${name}_frame"/>
    <xacro:mount name="${name}_mount" parent="${parent}" child="${name}_frame" pose="${pose}"/>
    <link name="${name}_optical_frame"/>
    <xacro:mount name="${name}_optical" parent="${name}_frame" child="${name}_optical_frame"
                 pose="0 0 0 ${-pi / 2} 0 ${-pi / 2}"/>
  </xacro:macro>
</robot>
