<?xml version="1.0"?>
<!-- Sensors and drives for Gazebo Harmonic. config/gazebo_bridge.yaml names the same topics. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="optics" params="width height f cx cy">
    <horizontal_fov>${2 * atan(width / 2 / f)}</horizontal_fov>
    <image><width>${width}</width><height>${height}</height></image>
    <clip><near>0.1</near><far>25</far></clip>
    <lens><intrinsics>
      <fx>${f}</fx><fy>${f}</fy><cx>${cx}</cx><cy>${cy}</cy><s>0</s>
    </intrinsics></lens>
  </xacro:macro>

  <!-- A frame takes a third of a second with no GPU, so the head's cameras wait for a trigger. -->
  <gazebo reference="camera_color_frame">
    <sensor name="rgbd" type="rgbd_camera">
      <topic>head/rgbd</topic>
      <camera>
        <xacro:if value="${xacro.arg('camera') == 'd435i'}">
          <xacro:optics width="1280" height="720" f="912" cx="640" cy="360"/>
        </xacro:if>
        <xacro:unless value="${xacro.arg('camera') == 'd435i'}">
          <xacro:optics width="1280" height="800" f="645.193" cx="640" cy="400"/>
        </xacro:unless>
        <triggered>true</triggered><trigger_topic>head/rgbd/trigger</trigger_topic>
        <optical_frame_id>camera_color_optical_frame</optical_frame_id>
      </camera>
    </sensor>
  </gazebo>
  <gazebo reference="thermal_frame">
    <sensor name="thermal" type="thermal">
      <topic>head/thermal/image</topic>
      <camera>
        <xacro:optics width="640" height="512" f="520" cx="320" cy="256"/>
        <triggered>true</triggered><trigger_topic>head/thermal/trigger</trigger_topic>
      </camera>
      <plugin filename="gz-sim-thermal-sensor-system" name="gz::sim::systems::ThermalSensor">
        <min_temp>0</min_temp><max_temp>655</max_temp><resolution>0.01</resolution>
      </plugin>
    </sensor>
  </gazebo>
  <gazebo reference="nav_camera_color_frame">
    <sensor name="nav_camera" type="camera">
      <topic>nav_camera/image</topic><update_rate>2</update_rate>
      <gz_frame_id>nav_camera_color_optical_frame</gz_frame_id>
      <camera><xacro:optics width="424" height="240" f="215" cx="212" cy="120"/></camera>
    </sensor>
  </gazebo>
  <gazebo reference="laser_link">
    <sensor name="lidar" type="gpu_lidar">
      <topic>lidar</topic><update_rate>10</update_rate><gz_frame_id>laser_link</gz_frame_id>
      <lidar>
        <scan><horizontal>
          <samples>450</samples><min_angle>${-pi}</min_angle><max_angle>${pi - 2 * pi / 450}</max_angle>
        </horizontal></scan>
        <range><min>0.1</min><max>25</max></range>
        <noise><type>gaussian</type><mean>0</mean><stddev>0.01</stddev></noise>
        <!-- The plants are far above its plane, and slow to draw. -->
        <visibility_mask>1</visibility_mask>
      </lidar>
    </sensor>
  </gazebo>

  <xacro:macro name="servo" params="joint">
    <plugin filename="gz-sim-joint-position-controller-system"
            name="gz::sim::systems::JointPositionController">
      <joint_name>${joint}</joint_name><topic>arm/${joint}</topic>
      <use_velocity_commands>true</use_velocity_commands>
    </plugin>
  </xacro:macro>
  <gazebo>
    <plugin filename="gz-sim-mecanum-drive-system" name="gz::sim::systems::MecanumDrive">
      <front_left_joint>front_left_wheel</front_left_joint>
      <front_right_joint>front_right_wheel</front_right_joint>
      <back_left_joint>back_left_wheel</back_left_joint>
      <back_right_joint>back_right_wheel</back_right_joint>
      <wheelbase>${wheelbase}</wheelbase><wheel_separation>${track}</wheel_separation>
      <wheel_radius>${wheel_radius}</wheel_radius>
      <min_acceleration>-1</min_acceleration><max_acceleration>1</max_acceleration>
      <topic>cmd_vel</topic>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system" name="gz::sim::systems::JointStatePublisher">
      <topic>joint_states</topic>
    </plugin>
    <plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
      <odom_topic>truth</odom_topic><odom_publish_frequency>25</odom_publish_frequency>
    </plugin>
    <xacro:if value="$(arg arm)">
      <xacro:servo joint="lift"/><xacro:servo joint="shoulder"/><xacro:servo joint="elbow"/>
      <xacro:servo joint="pan"/><xacro:servo joint="tilt"/>
    </xacro:if>
  </gazebo>
</robot>
