"""The launch description that the files in `launch/` share."""

from collections.abc import Sequence
from typing import Any

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE
from greenhouse_inspector.nodes.graph import SIMULATOR, NodeSpec, node_environment
from launch import LaunchDescription


def describe(nodes: Sequence[NodeSpec]) -> Any:
    arguments = {
        "namespace": ("", "The robot's namespace"),
        "use_sim_time": (str(SIMULATOR in nodes).lower(), "Follow /clock"),
        "site": (str(resource("config/site.yaml")), "The greenhouse's site.yaml"),
        "data": (str(DEFAULT_WORKSPACE), "The folder of captures and results"),
        "params_file": (str(resource("config/params.yaml")), "The nodes' parameters"),
    }
    declared = [
        DeclareLaunchArgument(name, default_value=value, description=text)
        for name, (value, text) in arguments.items()
    ]
    return LaunchDescription([*declared, *map(_node, nodes)])


def _node(node: NodeSpec) -> Any:
    kinds = {"site": str, "data": str} | ({"use_sim_time": bool} if node.sim_time else {})
    given = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, kind in kinds.items()
    }
    return Node(
        package="greenhouse_inspector",
        executable=f"{node.name}_node",
        namespace=LaunchConfiguration("namespace"),
        parameters=[LaunchConfiguration("params_file"), given],
        additional_env=node_environment(node),
        output="screen",
    )
