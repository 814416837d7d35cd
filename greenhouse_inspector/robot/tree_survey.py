"""Plans passes along rows of trees, with pictures close enough together to overlap."""

import math
from collections.abc import Collection
from itertools import product

import numpy as np

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.site import Bench, Site
from greenhouse_inspector.robot.description import CAMERA_FRAME, Description
from greenhouse_inspector.robot.route import Stop, View, in_aisle

_STEP = 0.42  # of the stretch of row that one picture shows
_SIDES = {"left": (1,), "right": (-1,), "both": (-1, 1)}


def tree_stops(
    site: Site,
    description: Description,
    field_deg: tuple[float, float],
    chosen: Collection[str],
    start: FloorPose,
) -> list[Stop]:
    """Past the `chosen` slots, or all of them. The nearest pass is always taken next."""
    passes = [
        stops
        for row, side in product(site.benches, (-1, 1))
        if row.tree_width and side in _SIDES[row.aisle]
        if (stops := _one_pass(site, row, side, description, field_deg, chosen))
    ]
    route: list[Stop] = []
    while passes:
        here = (route[-1].at if route else start)[:2]
        passes.sort(key=lambda stops: math.dist(here, stops[0].at[:2]))
        route += passes.pop(0)
    return route


def _one_pass(
    site: Site,
    row: Bench,
    side: int,
    description: Description,
    field_deg: tuple[float, float],
    chosen: Collection[str],
) -> list[Stop]:
    trees = [row.local(s.position)[0] for s in row.slots() if not chosen or s.name in chosen]
    if not trees:
        return []
    camera = description.pose_of(CAMERA_FRAME)
    if description.arm_joints or abs(camera[1, 2]) < 0.7:
        raise InputError(
            "rows of trees need a fixed camera that looks sideways, as in config/orchard-robot.yaml"
        )
    forwards = camera[1, 2] * side < 0
    field = field_deg[int(abs(camera[0, 1]) > abs(camera[0, 0]))]
    distance = (row.width + site.aisle_width) / 2 - abs(camera[1, 3])
    shown = 2 * distance * math.tan(math.radians(field) / 2)
    first, last = min(trees) - row.spacing / 2, max(trees) + row.spacing / 2
    places = np.linspace(first, last, math.ceil((last - first) / (_STEP * shown)) + 1)
    stops = []
    for number, along in enumerate(places if forwards else places[::-1], 1):
        if np.abs(np.subtract(trees, along)).min() < (row.spacing + _STEP * shown) / 2:
            x, y, yaw = in_aisle(site, row, side, along - camera[0, 3] * (1 if forwards else -1))
            base = FloorPose(x, y, yaw if forwards else yaw - math.copysign(math.pi, yaw))
            name = f"{row.name}-{'left' if side > 0 else 'right'}-{number}"
            stops.append(
                Stop(name=name, at=base.to_degrees(), views=(View.of(base.matrix() @ camera),))
            )
    return stops
