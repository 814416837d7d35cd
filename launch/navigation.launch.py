"""Nav2 with AMCL, and the benches as keep-out zones."""

from greenhouse_inspector.nodes.launching.arguments import describe
from greenhouse_inspector.nodes.launching.layers import navigation
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(navigation, "controller", "nav2_changes")
