"""slam_toolbox and teleoperation. `greenhouse site save-map` keeps the result."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.layers import mapping
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(mapping, "teleop", "rviz")
