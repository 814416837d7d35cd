"""Ways between stops on which the base never turns beside a bench."""

import math
from itertools import product

import numpy as np

from greenhouse_inspector.core.pose import FloorPose, apply, wrap
from greenhouse_inspector.core.site import Site

_SAME_HEADING = math.radians(12)
_TURNING_ROOM = 0.9


def legs(site: Site, start: FloorPose, goal: FloorPose) -> list[FloorPose]:
    """Goals to send in turn. A change of heading is made beyond the benches' ends."""
    if abs(wrap(goal.yaw - start.yaw)) < _SAME_HEADING:
        return [goal]
    out, back = min(
        product(_turning_places(site, start), _turning_places(site, goal)),
        key=lambda via: sum(map(math.dist, (start[:2], *via), (*via, goal[:2]))),
    )
    way = [start, FloorPose(*out, start.yaw), FloorPose(*back, goal.yaw), goal]
    return list(dict.fromkeys(way))[1:]


def _turning_places(site: Site, pose: FloorPose) -> list[tuple[float, float]]:
    here = np.array([pose.x, pose.y, 0])
    near = site.benches_near(here, _TURNING_ROOM - 0.1)
    if not near:
        return [(pose.x, pose.y)]
    bench = min(near, key=lambda one: float(one.gap(here)))
    start, along = bench.local(here), bench.pose[:3, 0]
    places = []
    for direction in (-1, 1):
        place = apply(bench.pose, np.array([direction * bench.length / 2, *start[1:]]))
        while site.benches_near(place, _TURNING_ROOM):
            place = place + 0.1 * direction * along
        places.append((float(place[0]), float(place[1])))
    return places
