"""Arm, routes and the patrol, with no ROS in them."""
