"""The stack's layers, each a list of launch actions."""

import os
from dataclasses import replace
from typing import Any

import yaml
from launch_ros.actions import Node, SetParameter, SetRemap

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.nodes import graph
from greenhouse_inspector.nodes.graph import MARKERS, ROBOTS
from greenhouse_inspector.nodes.launching.arguments import OWN_TF, Launch, apart, include
from greenhouse_inspector.nodes.launching.drivers import drivers
from greenhouse_inspector.robot.nav2 import nav2_parameters
from greenhouse_inspector.robot.occupancy import read_map, site_grid, write_map


def everything(launch: Launch) -> list[Any]:
    robot = drivers(launch) if launch.sim == "none" else simulator(launch, stand_ins=False)
    if launch.given["mapping"] == "true":
        return [*robot, *mapping(launch)]
    return [*robot, *navigation(launch), *inspection(launch)]


def simulator(launch: Launch, stand_ins: bool = True) -> list[Any]:
    if launch.sim == "none":
        raise InputError("choose sim:=builtin or sim:=gazebo")
    changes = {"sim.window": launch.given["window"] == "true"}
    if not stand_ins:
        changes |= {"sim.navigator": False, "sim.localiser": False}
    return launch.nodes(ROBOTS[launch.sim], **changes)


def inspection(launch: Launch) -> list[Any]:
    return [
        *launch.nodes(graph.inspection(launch.crops or launch.site.inspected)),
        *_rviz(launch, *launch.nodes([MARKERS])),
    ]


def mapping(launch: Launch) -> list[Any]:
    slam = include(
        "slam_toolbox",
        "online_async_launch.py",
        slam_params_file=resource("config/slam.yaml"),
        use_sim_time=launch.sim_time,
    )
    remap = OWN_TF | {"/map": "map", "/map_metadata": "map_metadata"}
    return [launch.upstream(slam, *_teleoperation(launch), remap=remap), *_rviz(launch)]


def navigation(launch: Launch) -> list[Any]:
    release = os.environ.get("ROS_DISTRO", "jazzy")
    if not ((given := launch.path("map")) or launch.sim_time):
        raise InputError("name the greenhouse's map, as map:=map.yaml")
    grid = read_map(given) if given else site_grid(launch.site)
    write_map(grid.with_keep_out(launch.site), keepout := launch.scratch / "keepout.yaml")
    # AMCL takes each cell's corner for its centre, and would be half a cell off in x and in y.
    centred = replace(grid, origin=grid.origin + grid.resolution / 2)
    write_map(centred, map_file := launch.scratch / "map.yaml")
    parameters = nav2_parameters(
        release,
        launch.given["controller"],
        launch.site,
        launch.settings.hardware,
        launch.namespace,
        launch.sim_time,
        [changes] if (changes := launch.path("nav2_changes")) else [],
    )
    (file := launch.scratch / "nav2.yaml").write_text(yaml.safe_dump(parameters), "utf-8")
    timing = {"use_sim_time": launch.sim_time}
    served = {"yaml_filename": str(keepout), "topic_name": "keepout"}
    ours: dict[str, tuple[str, str, object]] = {
        "keepout_server": ("nav2_map_server", "map_server", served)
    }
    rerouted = []
    if release == "humble":  # its bring-up has no collision monitor, so one is put in the chain
        monitor = parameters["collision_monitor"]["ros__parameters"]
        ours["collision_monitor"] = "nav2_collision_monitor", "collision_monitor", monitor
        rerouted.append(SetRemap("cmd_vel_smoothed", "cmd_vel_smoothed"))
    managed = {"autostart": True, "node_names": list(ours)}
    ours["lifecycle_manager_greenhouse"] = "nav2_lifecycle_manager", "lifecycle_manager", managed
    nav2 = include(
        "nav2_bringup",
        "bringup_launch.py",
        namespace=launch.namespace,
        use_namespace=bool(launch.namespace),
        map=map_file,
        params_file=file,
        use_composition=False,
        **timing,
    )
    nodes = [
        Node(package=package, executable=program, name=name, parameters=[own, timing])
        for name, (package, program, own) in ours.items()
    ]
    # A simulator that stalls to render would pass for servers that have died.
    patient = [SetParameter("bond_timeout", 0.0)] if launch.sim_time else []
    return [launch.upstream(*patient, *nodes), apart(*patient, *rerouted, nav2)]


def _teleoperation(launch: Launch) -> list[Any]:
    if launch.given["teleop"] == "keyboard":
        program = "teleop_twist_keyboard"
        return [Node(package=program, executable=program, prefix="xterm -e")]
    if launch.given["teleop"] == "none":
        return []
    sticks = {
        "enable_button": 4,
        "axis_linear": {"x": 1, "y": 0},
        "scale_linear": {"x": 0.4, "y": 0.2},
        "axis_angular": {"yaw": 3},
        "scale_angular": {"yaw": 0.5},
    }
    return [
        Node(package="joy", executable="joy_node"),
        Node(package="teleop_twist_joy", executable="teleop_node", parameters=[sticks]),
    ]


def _rviz(launch: Launch, *helpers: Any) -> list[Any]:
    if launch.given["rviz"] != "true":
        return []
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(resource("config/inspector.rviz"))],
        parameters=[{"use_sim_time": launch.sim_time}],
    )
    return [launch.upstream(rviz), *helpers]
