"""The simulator on ROS."""
