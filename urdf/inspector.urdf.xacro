<?xml version="1.0"?>
<!-- The footprint and the arm's kinematics, limits and speeds are read from this file. -->
<robot name="inspector" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="base" default="scout_mini_omni"/>
  <xacro:arg name="camera" default="gemini_336l"/>
  <xacro:arg name="arm" default="true"/>
  <!-- x y z roll pitch yaw of each lens in head_link, with x along its view -->
  <xacro:arg name="camera_mount" default="0 0 0 0 0 0"/>
  <xacro:arg name="thermal_mount" default="0 0.05 0 0 0 0"/>
  <!-- the same of head_link in base_link, when there is no arm -->
  <xacro:arg name="head_mount" default="0 0.27 1.9 0 1.05 1.5708"/>
  <!-- the ros2_control plug-in that drives the arm -->
  <xacro:arg name="arm_plugin" default=""/>
  <xacro:arg name="gazebo" default="false"/>

  <xacro:include filename="parts.xacro"/>
  <xacro:include filename="base.xacro"/>

  <xacro:if value="$(arg arm)">
    <xacro:include filename="scara.xacro"/>
  </xacro:if>
  <xacro:unless value="$(arg arm)">
    <xacro:mount name="head_mount" parent="base_link" child="head_link" pose="$(arg head_mount)"/>
  </xacro:unless>

  <xacro:box_link name="head_link" mass="1.2" xyz="-0.03 0 0" x="0.06" y="0.14" z="0.08"/>
  <xacro:lens name="camera_color" parent="head_link" pose="$(arg camera_mount)"/>
  <xacro:lens name="thermal" parent="head_link" pose="$(arg thermal_mount)"/>

  <xacro:if value="$(arg gazebo)">
    <xacro:include filename="gazebo.xacro"/>
  </xacro:if>
</robot>
