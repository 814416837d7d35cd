"""Nav2's parameter file, put together for one robot, site and ROS release."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import parse_yaml
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.route import home_of
from greenhouse_inspector.robot.settings import HardwareSettings

_RELEASES = ("humble", "jazzy")
_STOP_AHEAD, _STOP_ASIDE = 0.1, 0.02
# They keep their defaults, but Humble sets use_sim_time only where the key is in the file.
_UNCONFIGURED = ("smoother_server", "waypoint_follower")
_WITHOUT_SLIDING = {
    "mppi": {"motion_model": "DiffDrive", "GoalAngleCritic": {"threshold_to_consider": 0.3}},
    "dwb": {"min_vel_y": 0.0, "max_vel_y": 0.0, "vy_samples": 1},
}


def nav2_parameters(
    release: str,
    controller: str,
    site: Site,
    hardware: HardwareSettings,
    namespace: str = "",
    sim_time: bool = False,
    changes: Sequence[Path] = (),
) -> dict[str, Any]:
    if release not in _RELEASES or controller not in _WITHOUT_SLIDING:
        raise InputError(
            f"there are parameters for mppi or dwb on {' or '.join(_RELEASES)}, "
            f"not for {controller} on {release}"
        )
    steered = not hardware.slides
    names = ["common", release, controller, *["steered"] * steered]
    layers = [_read(resource(f"config/nav2/{name}.yaml")) for name in names]
    layers += [{"controller_server": {"FollowPath": _WITHOUT_SLIDING[controller]}}] * steered
    merged: dict[str, Any] = {name: {} for name in _UNCONFIGURED}
    for layer in (*layers, *map(_read, changes)):
        merged = _laid_over(merged, layer)
    x, y = (side / 2 for side in Description(hardware).footprint)
    stop_zone = _rectangle(x + _STOP_AHEAD, y + _STOP_ASIDE)
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    fillings = {
        "$home": home_of(site)._asdict() | {"z": 0.0},
        "$tree": str(resource(f"config/nav2/{release}.xml")),
        "$footprint": str(_rectangle(x, y)),
        "$stop_zone": str(stop_zone),
        "$stop_zone_flat": [number for corner in stop_zone for number in corner],
        # A costmap is a node in a namespace of its own, so its topics must be absolute.
        "$scan": f"{prefix}/scan",
        "$keepout": f"{prefix}/keepout",
    }
    nodes = {
        node: {"ros__parameters": _filled(given, fillings) | {"use_sim_time": sim_time}}
        for node, given in merged.items()
    }
    return {node: {node: given} if "costmap" in node else given for node, given in nodes.items()}


def _read(path: Path) -> dict[str, Any]:
    with blaming(path):
        layer = parse_yaml(path.read_bytes())
        if not isinstance(layer, dict) or "ros__parameters" in str(layer):
            raise InputError(
                "give each node's parameters right under its name, as common.yaml does"
            )
        return layer


def _laid_over(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    return dict(base) | {
        name: _laid_over(base.get(name, {}), value) if isinstance(value, dict) else value
        for name, value in layer.items()
    }


def _filled(value: Any, names: Mapping[str, object]) -> Any:
    if isinstance(value, dict):
        return {name: _filled(part, names) for name, part in value.items()}
    # A list used twice would be written as an alias, which ROS cannot read.
    return names.get(value, value) if isinstance(value, str) else copy(value)


def _rectangle(x: float, y: float) -> list[list[float]]:
    return [[round(a * x, 3), round(b * y, 3)] for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
