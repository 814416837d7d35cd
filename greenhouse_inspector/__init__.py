"""A ROS 2 stack for a crop-inspection robot."""
