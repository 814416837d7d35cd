# For the Bunker, and for the Ranger, which cannot slide and turn at once.
controller_server:
  goal_checker: {xy_goal_tolerance: 0.05, yaw_goal_tolerance: 0.1, stateful: true}
velocity_smoother:
  max_velocity: [0.5, 0.0, 0.6]
  min_velocity: [-0.5, 0.0, -0.6]
