"""The inspection nodes, for a robot whose drivers and Nav2 are running."""

from greenhouse_inspector.nodes.graph import INSPECTION
from greenhouse_inspector.nodes.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(INSPECTION)
