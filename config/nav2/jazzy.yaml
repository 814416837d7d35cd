bt_navigator:
  navigators: [navigate_to_pose]
  navigate_to_pose: {plugin: "nav2_bt_navigator::NavigateToPoseNavigator"}
  error_code_names: [compute_path_error_code, follow_path_error_code]
controller_server:
  progress_checker_plugins: [progress_checker]
  costmap_update_timeout: 1.0
# A simulator's clock leaps from zero to today when it starts, which would use up any less.
local_costmap: {initial_transform_timeout: 4000000000.0}
global_costmap: {initial_transform_timeout: 4000000000.0}
planner_server:
  costmap_update_timeout: 3.0
  GridBased: {plugin: "nav2_navfn_planner::NavfnPlanner"}
behavior_server:
  behavior_plugins: [wait]
  wait: {plugin: "nav2_behaviors::Wait"}
collision_monitor:
  Stop: {points: $stop_zone, min_points: 3}
  Approach: {min_points: 3}
# Not used, but the bring-up fails without a dock.
docking_server:
  dock_plugins: [dock]
  dock: {plugin: "opennav_docking::SimpleChargingDock"}
