<?xml version="1.0"?>
<!-- A four-wheel omnidirectional base, or a tracked one of the Bunker's size. base_link is on the floor, under its middle. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="tracked" value="${xacro.arg('base') == 'bunker'}"/>
  <xacro:property name="length" value="${1.02 if tracked else 0.63}"/>
  <xacro:property name="wheel_radius" value="0.076"/>
  <xacro:property name="wheelbase" value="${0.7 if tracked else 0.45}"/>
  <xacro:property name="track" value="${0.62 if tracked else 0.45}"/>

  <!-- Its collision box is the footprint, for Nav2 too. -->
  <xacro:box_link name="base_link" mass="40" xyz="0 0 0.15" x="${length}"
                  y="${0.78 if tracked else 0.55}" z="0.22"/>

  <!-- Only drawn. In Gazebo it runs on the wheels inside them, and is never asked to slide. -->
  <xacro:macro name="track_belt" params="name left">
    <link name="${name}_track_link">
      <visual><geometry><box size="1.0 0.16 0.24"/></geometry><material name="tyre"/></visual>
    </link>
    <xacro:mount name="${name}_track" parent="base_link" child="${name}_track_link"
                 pose="0 ${left * 0.315} 0.125 0 0 0"/>
  </xacro:macro>
  <xacro:if value="${tracked}">
    <xacro:track_belt name="left" left="1"/><xacro:track_belt name="right" left="-1"/>
  </xacro:if>

  <xacro:macro name="wheel" params="name front left">
    <link name="${name}_wheel_link">
      <visual>
        <origin rpy="${pi / 2} 0 0"/>
        <geometry><cylinder radius="${wheel_radius}" length="0.08"/></geometry>
        <material name="tyre"/>
      </visual>
      <collision><geometry><sphere radius="${wheel_radius}"/></geometry></collision>
      <inertial>
        <mass value="2"/><inertia ixx="0.004" iyy="0.0058" izz="0.004" ixy="0" ixz="0" iyz="0"/>
      </inertial>
    </link>
    <!-- The real bases report no wheel angles, so the wheels turn in Gazebo alone. -->
    <joint name="${name}_wheel" type="${'continuous' if xacro.arg('gazebo') == 'true' else 'fixed'}">
      <parent link="base_link"/><child link="${name}_wheel_link"/><axis xyz="0 1 0"/>
      <origin xyz="${front * wheelbase / 2} ${left * track / 2} ${wheel_radius}"/>
    </joint>
    <xacro:if value="$(arg gazebo)">
      <!-- A mecanum wheel grips along its rollers only. -->
      <gazebo reference="${name}_wheel_link">
        <collision>
          <surface><friction><ode>
            <mu>1.0</mu><mu2>0.0</mu2>
            <fdir1 xmlns:gz="http://gazebosim.org/schema" gz:expressed_in="base_link">1 ${-front * left} 0</fdir1>
          </ode></friction></surface>
        </collision>
      </gazebo>
    </xacro:if>
  </xacro:macro>
  <xacro:wheel name="front_left" front="1" left="1"/>
  <xacro:wheel name="front_right" front="1" left="-1"/>
  <xacro:wheel name="back_left" front="-1" left="1"/>
  <xacro:wheel name="back_right" front="-1" left="-1"/>

  <link name="laser_link"/>
  <xacro:mount name="laser_mount" parent="base_link" child="laser_link" pose="0.25 0 0.3 0 0 0"/>
  <xacro:lens name="nav_camera_color" parent="base_link" pose="${0.52 if tracked else 0.32} 0 0.22 0 0 0"/>

  <xacro:box_link name="mast_link" mass="6" xyz="0 0 0.87" x="0.08" y="0.08" z="1.74"/>
  <xacro:mount name="mast" parent="base_link" child="mast_link" pose="-0.27 0 0.26 0 0 0"/>
</robot>
