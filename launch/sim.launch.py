"""The inspection nodes on a simulator, with its stand-in for Nav2."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.layers import inspection, simulator
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(
        lambda launch: [*simulator(launch), *inspection(launch)], "window", "rviz", sim="builtin"
    )
