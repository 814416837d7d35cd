<?xml version="1.0"?>
<!-- Lift, shoulder, elbow, pan and tilt. Positive tilt looks down. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- In Gazebo, a joint that rests on its limit sticks there. -->
  <xacro:property name="spare" value="${0.02 if xacro.arg('gazebo') == 'true' else 0}"/>
  <xacro:macro name="arm_joint"
               params="name parent child xyz lower upper speed effort type:=revolute axis:='0 0 1'">
    <joint name="${name}" type="${type}">
      <parent link="${parent}"/><child link="${child}"/><origin xyz="${xyz}"/><axis xyz="${axis}"/>
      <limit lower="${lower - spare}" upper="${upper + spare}" velocity="${speed}" effort="${effort}"/>
    </joint>
  </xacro:macro>

  <xacro:box_link name="carriage_link" mass="2" xyz="0.05 0 0" x="0.2" y="0.1" z="0.08"/>
  <xacro:box_link name="upper_arm_link" mass="1.5" xyz="0.175 0 0" x="0.41" y="0.06" z="0.04" colour="arm"/>
  <xacro:box_link name="forearm_link" mass="1" xyz="0.175 0 0" x="0.41" y="0.06" z="0.04" colour="arm"/>
  <xacro:box_link name="wrist_link" mass="0.3" xyz="0 0 0" x="0.04" y="0.04" z="0.04"/>

  <xacro:arm_joint name="lift" type="prismatic" parent="mast_link" child="carriage_link"
                   xyz="0 0 0.8" lower="0" upper="0.9" speed="0.25" effort="300"/>
  <xacro:arm_joint name="shoulder" parent="carriage_link" child="upper_arm_link"
                   xyz="0.14 0 0" lower="-2.0" upper="2.0" speed="1.2" effort="30"/>
  <xacro:arm_joint name="elbow" parent="upper_arm_link" child="forearm_link"
                   xyz="0.35 0 -0.05" lower="-2.7" upper="2.7" speed="1.5" effort="20"/>
  <xacro:arm_joint name="pan" parent="forearm_link" child="wrist_link"
                   xyz="0.35 0 -0.04" lower="-3.141593" upper="3.141593" speed="1.5" effort="5"/>
  <xacro:arm_joint name="tilt" parent="wrist_link" child="head_link" axis="0 1 0"
                   xyz="0 0 -0.07" lower="-1.570797" upper="1.570797" speed="1.5" effort="5"/>

  <xacro:if value="${xacro.arg('arm_plugin') != ''}">
    <xacro:macro name="driven" params="name">
      <joint name="${name}">
        <command_interface name="position"/>
        <state_interface name="position"/><state_interface name="velocity"/>
      </joint>
    </xacro:macro>
    <ros2_control name="scara" type="system">
      <hardware><plugin>$(arg arm_plugin)</plugin></hardware>
      <xacro:driven name="lift"/><xacro:driven name="shoulder"/><xacro:driven name="elbow"/>
      <xacro:driven name="pan"/><xacro:driven name="tilt"/>
    </ros2_control>
  </xacro:if>
</robot>
