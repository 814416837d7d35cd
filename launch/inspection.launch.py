"""The inspection nodes, for a robot whose drivers and Nav2 are running."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.layers import inspection
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(inspection, "rviz", "crops")
