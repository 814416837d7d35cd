# For ros_gz_bridge, or the small bridge in its place. The gazebo node reads the gazebo/ topics.
- {ros_topic_name: /clock, gz_topic_name: /clock,
   ros_type_name: rosgraph_msgs/msg/Clock, gz_type_name: gz.msgs.Clock, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/joint_states, gz_topic_name: /joint_states,
   ros_type_name: sensor_msgs/msg/JointState, gz_type_name: gz.msgs.Model, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/truth, gz_topic_name: /truth,
   ros_type_name: nav_msgs/msg/Odometry, gz_type_name: gz.msgs.Odometry, direction: GZ_TO_ROS, lazy: true}
- {ros_topic_name: gazebo/contact, gz_topic_name: /contact/touched,
   ros_type_name: std_msgs/msg/Bool, gz_type_name: gz.msgs.Boolean, direction: GZ_TO_ROS}
- {ros_topic_name: lidar/scan, gz_topic_name: /lidar,
   ros_type_name: sensor_msgs/msg/LaserScan, gz_type_name: gz.msgs.LaserScan, direction: GZ_TO_ROS}
- {ros_topic_name: nav_camera/color/image_raw, gz_topic_name: /nav_camera/image,
   ros_type_name: sensor_msgs/msg/Image, gz_type_name: gz.msgs.Image, direction: GZ_TO_ROS, lazy: true}
- {ros_topic_name: gazebo/camera/color/image_raw, gz_topic_name: /head/rgbd/image,
   ros_type_name: sensor_msgs/msg/Image, gz_type_name: gz.msgs.Image, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/camera/depth/image_raw, gz_topic_name: /head/rgbd/depth_image,
   ros_type_name: sensor_msgs/msg/Image, gz_type_name: gz.msgs.Image, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/camera/color/camera_info, gz_topic_name: /head/rgbd/camera_info,
   ros_type_name: sensor_msgs/msg/CameraInfo, gz_type_name: gz.msgs.CameraInfo, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/thermal/image_raw, gz_topic_name: /head/thermal/image,
   ros_type_name: sensor_msgs/msg/Image, gz_type_name: gz.msgs.Image, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/thermal/camera_info, gz_topic_name: /head/thermal/camera_info,
   ros_type_name: sensor_msgs/msg/CameraInfo, gz_type_name: gz.msgs.CameraInfo, direction: GZ_TO_ROS}
- {ros_topic_name: gazebo/rgbd/trigger, gz_topic_name: /head/rgbd/trigger,
   ros_type_name: std_msgs/msg/Bool, gz_type_name: gz.msgs.Boolean, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/thermal/trigger, gz_topic_name: /head/thermal/trigger,
   ros_type_name: std_msgs/msg/Bool, gz_type_name: gz.msgs.Boolean, direction: ROS_TO_GZ}
- {ros_topic_name: base/cmd_vel, gz_topic_name: /cmd_vel,
   ros_type_name: geometry_msgs/msg/Twist, gz_type_name: gz.msgs.Twist, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/lift, gz_topic_name: /arm/lift,
   ros_type_name: std_msgs/msg/Float64, gz_type_name: gz.msgs.Double, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/shoulder, gz_topic_name: /arm/shoulder,
   ros_type_name: std_msgs/msg/Float64, gz_type_name: gz.msgs.Double, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/elbow, gz_topic_name: /arm/elbow,
   ros_type_name: std_msgs/msg/Float64, gz_type_name: gz.msgs.Double, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/pan, gz_topic_name: /arm/pan,
   ros_type_name: std_msgs/msg/Float64, gz_type_name: gz.msgs.Double, direction: ROS_TO_GZ}
- {ros_topic_name: gazebo/tilt, gz_topic_name: /arm/tilt,
   ros_type_name: std_msgs/msg/Float64, gz_type_name: gz.msgs.Double, direction: ROS_TO_GZ}
