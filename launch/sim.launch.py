"""The inspection nodes on the built-in simulator."""

from greenhouse_inspector.nodes.graph import INSPECTION, SIMULATOR
from greenhouse_inspector.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe((SIMULATOR, *INSPECTION))
