# Humble fills in only a key that is here. On Jazzy the same key would hide the `map` argument.
map_server: {yaml_filename: ""}
controller_server:
  progress_checker_plugin: progress_checker
planner_server:
  GridBased: {plugin: nav2_navfn_planner/NavfnPlanner}
behavior_server:
  # The stock tree for several poses is always loaded, and needs these to exist. Ours uses `wait`.
  behavior_plugins: [wait, spin, backup]
  wait: {plugin: nav2_behaviors/Wait}
  spin: {plugin: nav2_behaviors/Spin}
  backup: {plugin: nav2_behaviors/BackUp}
collision_monitor:
  Stop: {points: $stop_zone_flat, max_points: 2}
  Approach: {max_points: 2}
