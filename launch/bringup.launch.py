"""Everything: the robot or a simulator, Nav2 and the inspection nodes."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.layers import everything
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(
        everything,
        "sim",
        "window",
        "rviz",
        "mapping",
        "teleop",
        "controller",
        "nav2_changes",
        "crops",
    )
