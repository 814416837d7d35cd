/**/controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster: {type: joint_state_broadcaster/JointStateBroadcaster}
    arm_controller: {type: joint_trajectory_controller/JointTrajectoryController}

/**/arm_controller:
  ros__parameters:
    joints: [lift, shoulder, elbow, pan, tilt]
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    constraints:
      goal_time: 2.0
      lift: {goal: 0.002}
      shoulder: {goal: 0.005}
      elbow: {goal: 0.005}
      pan: {goal: 0.005}
      tilt: {goal: 0.005}
