"""ROS 2 nodes: each converts, calls and publishes."""
