# Nothing here prefers to face along the path, so the base slides and keeps its heading.
# GoalAngleCritic reads the end of the pruned path, which faces along the map's x until the goal is
# on it. So its threshold must stay well under prune_distance.
controller_server:
  FollowPath:
    plugin: nav2_mppi_controller::MPPIController
    motion_model: Omni
    time_steps: 20
    model_dt: 0.1
    batch_size: 600
    vx_max: 0.5
    vx_min: -0.5
    vy_max: 0.3
    wz_max: 0.6
    vx_std: 0.12
    vy_std: 0.08
    wz_std: 0.12
    temperature: 0.1
    gamma: 0.002
    prune_distance: 1.4
    transform_tolerance: 0.5
    regenerate_noises: true
    critics: [ConstraintCritic, CostCritic, GoalCritic, GoalAngleCritic, PathFollowCritic, TwirlingCritic]
    ConstraintCritic: {cost_weight: 4.0}
    CostCritic: {cost_weight: 6.0, consider_footprint: true, near_goal_distance: 0.5}
    GoalCritic: {cost_weight: 20.0, threshold_to_consider: 0.7}
    GoalAngleCritic: {cost_weight: 25.0, threshold_to_consider: 0.7}
    PathFollowCritic: {cost_weight: 6.0, offset_from_furthest: 10, threshold_to_consider: 0.7}
    TwirlingCritic: {cost_weight: 12.0}
