# What Humble and Jazzy share. navigation.launch.py lays humble.yaml or jazzy.yaml over it, then
# a controller, and fills in each $name. The `ros__parameters` level is left out.
amcl:
  base_frame_id: base_link
  robot_model_type: nav2_amcl::OmniMotionModel
  alpha1: 0.02
  alpha2: 0.01
  alpha3: 0.02
  alpha4: 0.01
  alpha5: 0.02
  # Legs are thin, so most beams are used, and matched closely.
  laser_model_type: likelihood_field
  laser_likelihood_max_dist: 0.5
  max_beams: 225
  sigma_hit: 0.04
  z_hit: 0.9
  z_rand: 0.1
  min_particles: 600
  max_particles: 2000
  update_min_d: 0.05
  update_min_a: 0.05
  scan_topic: scan
  transform_tolerance: 1.0
  set_initial_pose: true
  initial_pose: $home

bt_navigator:
  global_frame: map
  robot_base_frame: base_link
  odom_topic: odom
  bt_loop_duration: 50
  default_server_timeout: 2000
  wait_for_service_timeout: 10000
  default_nav_to_pose_bt_xml: $tree

controller_server:
  controller_frequency: 10.0
  min_x_velocity_threshold: 0.001
  min_y_velocity_threshold: 0.001
  min_theta_velocity_threshold: 0.001
  failure_tolerance: 1.0
  controller_plugins: [FollowPath]
  goal_checker_plugins: [goal_checker]
  progress_checker:
    plugin: nav2_controller::PoseProgressChecker
    required_movement_radius: 0.1
    required_movement_angle: 0.2
    movement_time_allowance: 12.0
  # Most of the 5 cm is left for the localiser.
  goal_checker:
    plugin: nav2_controller::StoppedGoalChecker
    stateful: false
    xy_goal_tolerance: 0.02
    yaw_goal_tolerance: 0.04
    trans_stopped_velocity: 0.04
    rot_stopped_velocity: 0.08

# `keepout` is the map with the benches' tops drawn in. As a layer, unlike a filter, it is inflated.
local_costmap: &costmap
  global_frame: odom
  robot_base_frame: base_link
  update_frequency: 5.0
  publish_frequency: 1.0
  transform_tolerance: 0.5
  rolling_window: true
  width: 3
  height: 3
  resolution: 0.025
  footprint: $footprint
  footprint_padding: 0.02
  plugins: [static_layer, obstacle_layer, inflation_layer]
  static_layer:
    plugin: nav2_costmap_2d::StaticLayer
    map_topic: $keepout
    map_subscribe_transient_local: true
  obstacle_layer:
    plugin: nav2_costmap_2d::ObstacleLayer
    observation_sources: scan
    scan:
      topic: $scan
      data_type: LaserScan
      marking: true
      clearing: true
      inf_is_valid: true
      max_obstacle_height: 2.0
      obstacle_max_range: 2.5
      raytrace_max_range: 3.0
  inflation_layer:
    plugin: nav2_costmap_2d::InflationLayer
    inflation_radius: 0.7
    cost_scaling_factor: 5.0

global_costmap:
  <<: *costmap
  global_frame: map
  update_frequency: 1.0
  rolling_window: false
  track_unknown_space: true

planner_server:
  expected_planner_frequency: 1.0
  planner_plugins: [GridBased]
  GridBased:
    tolerance: 0.0  # or a blocked stop would "succeed" somewhere else
    allow_unknown: false

behavior_server:
  robot_base_frame: base_link

velocity_smoother:
  smoothing_frequency: 20.0
  max_velocity: [0.5, 0.3, 0.6]
  min_velocity: [-0.5, -0.3, -0.6]
  max_accel: [0.8, 0.8, 1.5]
  max_decel: [-1.5, -1.5, -2.5]

# The base slows for anything in its way, and stands still while someone is within 10 cm of an end.
collision_monitor:
  base_frame_id: base_link
  odom_frame_id: odom
  cmd_vel_in_topic: cmd_vel_smoothed
  cmd_vel_out_topic: cmd_vel
  transform_tolerance: 0.5
  source_timeout: 1.0
  polygons: [Stop, Approach]
  Stop:
    type: polygon
    action_type: stop
  Approach:
    type: polygon
    action_type: approach
    footprint_topic: local_costmap/published_footprint
    time_before_collision: 1.5
    simulation_time_step: 0.1
  observation_sources: [scan]
  scan:
    type: scan
    topic: scan
