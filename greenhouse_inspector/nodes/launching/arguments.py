"""The arguments that every launch file takes, and this package's nodes as launch actions."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, PushRosNamespace, SetRemap
from launch_ros.parameter_descriptions import ParameterValue

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.nodes.graph import SIM_CLOCK, NodeSpec, node_environment
from greenhouse_inspector.nodes.settings import read_parameters
from launch import LaunchDescription

# Default, description and choices.
_ARGUMENTS: dict[str, tuple[str, str, list[str] | None]] = {
    "namespace": ("", "The robot's namespace", None),
    "use_sim_time": ("auto", "Follow /clock; auto does in a simulator", None),
    "site": ("", "The greenhouse's site.yaml; the reference site by default", None),
    "map": ("", "The map's .yaml; in a simulator, the site's own by default", None),
    "params_file": ("", "A copy of config/params.yaml", None),
    "data": ("", "The folder of captures and results", None),
    "crops": ("", "The crops to run, parted by commas; the site's by default", None),
    "sim": ("none", "The simulator, or none for the real robot", ["none", "gazebo", "builtin"]),
    "window": ("false", "Show Gazebo's window", ["true", "false"]),
    "rviz": ("false", "Show RViz", ["true", "false"]),
    "mapping": ("false", "Make a map, in place of navigating", ["true", "false"]),
    "teleop": ("joystick", "How to drive while mapping", ["joystick", "keyboard", "none"]),
    "controller": ("mppi", "Nav2's controller", ["mppi", "dwb"]),
    "nav2_changes": ("", "A file to lay over config/nav2/common.yaml", None),
}
_ALWAYS = ("namespace", "use_sim_time", "site", "map", "params_file", "data")
OWN_TF = {"/tf": "tf", "/tf_static": "tf_static"}


class Launch:
    """One run's arguments."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.given = {name: value for name, (value, *_) in _ARGUMENTS.items()} | dict(given)
        self.namespace, self.sim = self.given["namespace"].strip("/"), self.given["sim"]
        timing = self.given["use_sim_time"].lower()
        self.sim_time = self.sim != "none" if timing == "auto" else timing in ("true", "1")
        self.settings = read_parameters(self.path("params_file"))
        self.crops = [name.strip() for name in self.given["crops"].split(",") if name.strip()]

    def path(self, name: str) -> Path | None:
        return Path(self.given[name]).expanduser().absolute() if self.given[name] else None

    @cached_property
    def site(self) -> Site:
        return read_site(self.path("site") or self.settings.site)

    @cached_property
    def scratch(self) -> Path:
        folder = tempfile.mkdtemp(prefix="greenhouse-launch-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def nodes(self, nodes: Iterable[NodeSpec], **changes: object) -> list[Any]:
        paths = {name: str(path) for name in ("site", "data") if (path := self.path(name))}
        given = {name: ParameterValue(path, value_type=str) for name, path in paths.items()}
        files = [str(path)] if (path := self.path("params_file")) else []
        return [
            Node(
                package="greenhouse_inspector",
                executable=f"{node.module.rpartition('.')[2]}_node",
                name=node.crop or None,
                namespace=f"/{self.namespace}",
                parameters=[
                    *files,
                    given
                    | changes
                    | ({"crop": node.crop} if node.crop else {})
                    | {"use_sim_time": self.sim_time and node.sim_time},
                ],
                additional_env=node_environment(node),
                remappings=[("/clock", SIM_CLOCK)] if node.sim_time and self.sim != "none" else [],
                respawn=True,
                respawn_delay=1.0,
                output="screen",
            )
            for node in nodes
        ]

    def upstream(self, *actions: Any, remap: Mapping[str, str] = OWN_TF) -> Any:
        """Other packages' nodes, in the robot's namespace and on its own transform tree."""
        pushed = [PushRosNamespace(self.namespace)] if self.namespace else []
        return apart(*pushed, *(SetRemap(old, new) for old, new in remap.items()), *actions)


def apart(*actions: Any) -> Any:
    """Keeps our arguments from those of the same name in an included file."""
    return GroupAction(list(actions), forwarding=False)


def include(package: str, file: str, **arguments: object) -> Any:
    try:
        path = Path(get_package_share_directory(package), "launch", file)
    except PackageNotFoundError as error:
        raise InputError(
            f"the ROS package {package} is not installed; see docs/robot.md"
        ) from error
    given = [(name, str(value)) for name, value in arguments.items()]
    source = PythonLaunchDescriptionSource(str(path))
    # In a group, so that its arguments do not reach the file included next.
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=given)])


def describe(build: Callable[[Launch], list[Any]], *more: str, **defaults: str) -> Any:
    """A launch file that takes the usual arguments and `more`, some with other defaults."""
    names = [*_ALWAYS, *more, *defaults]
    declared = [
        DeclareLaunchArgument(
            name,
            default_value=defaults.get(name, _ARGUMENTS[name][0]),
            description=_ARGUMENTS[name][1],
            choices=_ARGUMENTS[name][2],
        )
        for name in names
    ]

    def expand(context: Any) -> list[Any]:
        return build(Launch({name: context.launch_configurations[name] for name in names}))

    return LaunchDescription([*declared, OpaqueFunction(function=expand)])
