# For where MPPI does not run, as with some of Humble's arm64 packages.
controller_server:
  goal_checker: {xy_goal_tolerance: 0.04}  # it steers by cells, and stalls within one of the goal
  FollowPath:
    plugin: dwb_core::DWBLocalPlanner
    min_vel_x: -0.4
    max_vel_x: 0.4
    min_vel_y: -0.2
    max_vel_y: 0.2
    max_vel_theta: 0.5
    max_speed_xy: 0.5
    acc_lim_x: 0.8
    acc_lim_y: 0.8
    acc_lim_theta: 1.5
    decel_lim_x: -1.5
    decel_lim_y: -1.5
    decel_lim_theta: -2.5
    vx_samples: 21
    vy_samples: 11
    vtheta_samples: 5
    sim_time: 1.2
    linear_granularity: 0.1
    angular_granularity: 0.2
    transform_tolerance: 0.5
    xy_goal_tolerance: 0.04
    trans_stopped_velocity: 0.04
    critics: [RotateToGoal, ObstacleFootprint, PathDist, GoalDist, Twirling]
    RotateToGoal: {scale: 32.0, lookahead_time: -1.0}
    ObstacleFootprint: {scale: 0.1, sum_scores: false}
    PathDist: {scale: 32.0}
    GoalDist: {scale: 48.0}
    Twirling: {scale: 20.0}
