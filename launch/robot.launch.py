"""The real robot's drivers, as the `hardware` parameters choose them."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.drivers import drivers
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(drivers)
