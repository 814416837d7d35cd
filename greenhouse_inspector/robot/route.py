"""A route: named stops, each with the slots to aim at and the views to take."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose, apply, look_at
from greenhouse_inspector.core.settings import Settings
from greenhouse_inspector.core.site import Bench, Coordinate, Place, Site, Slot
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ViewSettings

_LENS_AHEAD = 0.55  # of the arm's reach: clear of the mast, with room to correct either way


class View(Settings):
    """Where the lens goes, in the map."""

    lens: tuple[Coordinate, Coordinate, Coordinate]
    heading_deg: float
    tilt_deg: float = Field(ge=-90, le=90)

    def matrix(self) -> Array:
        heading, tilt = math.radians(self.heading_deg), math.radians(self.tilt_deg)
        return look_at(np.array(self.lens), heading, tilt, 0)

    @classmethod
    def of(cls, camera: Array) -> "View":
        x, y, z = np.round(camera[:3, 3], 3).tolist()
        return cls(
            lens=(x, y, z),
            heading_deg=round(math.degrees(math.atan2(camera[0, 0], -camera[1, 0])), 2),
            tilt_deg=round(math.degrees(math.atan2(-camera[2, 2], -camera[2, 1])), 2),
        )


class Stop(Settings):
    """With no slot and no view, the robot only passes through."""

    name: str = Field(min_length=1)
    at: Place
    slots: tuple[str, ...] = ()
    views: tuple[View, ...] = ()

    @property
    def pose(self) -> FloorPose:
        return FloorPose.in_degrees(self.at)


class Route(Settings):
    format: Literal[1] = 1
    stops: tuple[Stop, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_are_distinct(self) -> "Route":
        name, count = Counter(stop.name for stop in self.stops).most_common(1)[0]
        if count > 1:
            raise ValueError(f"two stops are named {name}")
        return self


def aisle_side(slot: Slot) -> int:
    """+1 when the slot is served from its bench's left, and -1 from its right."""
    bench = slot.bench
    far_half = bench.aisle == "both" and slot.row > (bench.rows + 1) // 2
    return 1 if bench.aisle == "left" or far_half else -1


def camera_heading(slot: Slot, slant_deg: float) -> float:
    return math.radians(slot.bench.yaw_deg - aisle_side(slot) * (90 - slant_deg))


def in_aisle(site: Site, bench: Bench, side: int, along: float) -> FloorPose:
    """On the aisle's centre line, heading along the bench, so that the base never turns in it."""
    x, y, _ = apply(bench.pose, np.array([along, side * (bench.width + site.aisle_width) / 2, 0]))
    return FloorPose(float(x), float(y), math.radians(bench.yaw_deg))


def stop_for(slot: Slot, site: Site, arm: Scara, view: ViewSettings) -> Stop:
    elevation, slant = math.radians(view.elevation_deg), math.radians(view.slant_deg)
    lens_back = view.distance * math.cos(elevation) * math.sin(slant)
    along = slot.bench.local(slot.position)[0] - lens_back
    pose = in_aisle(
        site, slot.bench, aisle_side(slot), along - arm.shoulder[0] - _LENS_AHEAD * arm.reach
    )
    return Stop(name=slot.name, at=pose.to_degrees(), slots=(slot.name,))


def single_route(slots: Sequence[str], site: Site, arm: Scara, view: ViewSettings) -> Route:
    """One plant a stop."""
    names = dict.fromkeys(slots or patrol_order(site))
    return Route(stops=tuple(stop_for(site.slot(name), site, arm, view) for name in names))


def home_of(site: Site) -> FloorPose:
    """Unless the site says otherwise, just outside the first bench's aisle."""
    if site.home:
        return FloorPose.in_degrees(site.home)
    bench = site.benches[0]
    return in_aisle(site, bench, aisle_side(bench.slots()[0]), -bench.length / 2 - 1)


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
