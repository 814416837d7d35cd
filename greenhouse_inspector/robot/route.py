"""Where the base stops, and from where the camera looks, for each slot."""

import math
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.site import Site, Slot
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ViewSettings

_LENS_AHEAD = 0.55  # of the arm's reach: clear of the mast, with room to correct either way


class Stop(NamedTuple):
    slot: str
    pose: FloorPose


def aisle_side(slot: Slot) -> int:
    """+1 when the slot is served from its bench's left, and -1 from its right."""
    bench = slot.bench
    return (
        1
        if bench.aisle == "left" or (bench.aisle == "both" and slot.row > (bench.rows + 1) // 2)
        else -1
    )


def camera_heading(slot: Slot, slant_deg: float) -> float:
    return math.radians(slot.bench.yaw_deg - aisle_side(slot) * (90 - slant_deg))


def stop_for(slot: Slot, site: Site, arm: Scara, view: ViewSettings) -> Stop:
    """On the aisle's centre line, heading along the bench, so that the base never turns in it."""
    bench = slot.bench
    lens_back = (
        view.distance
        * math.cos(math.radians(view.elevation_deg))
        * math.sin(math.radians(view.slant_deg))
    )
    along = bench.local(slot.position)[0] - lens_back - arm.shoulder[0] - _LENS_AHEAD * arm.reach
    x, y, _ = apply(
        bench.pose, np.array([along, aisle_side(slot) * (bench.width + site.aisle_width) / 2, 0])
    )
    return Stop(slot.name, FloorPose(float(x), float(y), math.radians(bench.yaw_deg)))


def patrol_order(site: Site) -> list[str]:
    """Every slot, neighbours in order: up one side of a bench and back down the next."""
    order: list[str] = []
    forwards = True
    for bench in site.benches:
        for side in (-1, 1):
            slots = [slot for slot in bench.slots() if aisle_side(slot) == side]
            slots.sort(key=lambda slot: (slot.column * (1 if forwards else -1), slot.row))
            order += [slot.name for slot in slots]
            forwards ^= bool(slots)
    return order


def sample_order(site: Site, count: int) -> list[str]:
    """`count` slots spread along the patrol, and over the rows."""
    order = patrol_order(site)
    stride = max(len(order) // count, 1)
    return [
        order[i * len(order) // min(count, len(order)) + i % stride]
        for i in range(min(count, len(order)))
    ]
