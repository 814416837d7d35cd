"""Plans the fewest stops and views that see every slot well.

Rows are alike along a bench, so a view is a stretch of aisle. The longest one is found for each
side of a bench, and the stretches are then laid end to end, the two sides of an aisle together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply, look_at, wrap
from greenhouse_inspector.core.site import Bench, Site, Slot
from greenhouse_inspector.robot.description import CAMERA_FRAME, THERMAL_FRAME, Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.motion import room
from greenhouse_inspector.robot.route import Route, Stop, View, aisle_side, home_of, in_aisle
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, SurveySettings
from greenhouse_inspector.robot.tree_survey import tree_stops

_ALONG = np.linspace(-1.5, 1.5, 151)
_PARKING = 0.07  # of the arm's reach that is kept to make up for where the base stops
_SAME_AISLE = 0.1


class Survey(NamedTuple):
    route: Route
    unseen: list[str]


@dataclass(frozen=True)
class _Look:
    """A camera pose on the base, and the stretch of some rows that it sees."""

    camera: Array
    turned: bool  # whether the base faces against the aisle's direction
    rows: tuple[int, ...]
    start: float
    end: float


class _Wanted(NamedTuple):
    along: float
    look: _Look
    slot: Slot


class Surveyor:
    def __init__(
        self,
        description: Description,
        field_deg: tuple[float, float],
        settings: SurveySettings,
        arm: ArmSettings,
    ) -> None:
        self._description, self._settings, self._arm = description, settings, arm
        self._field_deg = field_deg
        self._half_field = np.tan(np.radians(field_deg) / 2)
        self._half_thermal = np.tan(np.radians(settings.thermal_field_deg) / 2)
        self._thermal = np.linalg.inv(description.pose_of(CAMERA_FRAME)) @ description.pose_of(
            THERMAL_FRAME
        )
        self._scara = Scara(description) if description.arm_joints else None
        self._looks = cache(self._best_looks)

    def sees(self, camera: Array, places: Array) -> Array:
        """Which of the (..., 3) places on a board hold a whole plant, near and steep enough."""
        limits = self._settings
        sight = camera[:3, 3] - places - (0, 0, limits.plant_height / 3)
        distance = np.linalg.norm(sight, axis=-1)
        steep = sight[..., 2] >= distance * math.sin(math.radians(limits.lowest_elevation_deg))
        rim = [(x, y, 0.35) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        outline = np.array([*rim, (0, 0, 1)]) * (*[limits.plant_radius] * 2, limits.plant_height)
        seen = (places[..., None, :] + outline - camera[:3, 3]) @ camera[:3, :3]
        whole = (np.abs(seen[..., :2]) <= seen[..., 2:] * self._half_field).all(axis=(-1, -2))
        middle = apply(np.linalg.inv(camera @ self._thermal), camera[:3, 3] - sight)
        whole &= (np.abs(middle[..., :2]) <= middle[..., 2:] * self._half_thermal).all(axis=-1)
        return np.asarray(
            whole & steep & (distance >= limits.nearest) & (distance <= limits.farthest)
        )

    def plan(self, site: Site, slots: Sequence[str] = ()) -> Survey:
        chosen = {site.slot(name).name for name in slots}
        aisles: list[tuple[Array, list[_Wanted]]] = []
        unseen: list[str] = []
        for bench, side in product((b for b in site.benches if not b.tree_width), (-1, 1)):
            served = [slot for slot in bench.slots() if aisle_side(slot) == side]
            if not (served := [slot for slot in served if not chosen or slot.name in chosen]):
                continue
            line = in_aisle(site, bench, side, 0).matrix()
            frame, wanted = next((a for a in aisles if _same_line(a[0], line)), (line, []))
            if frame is line:
                aisles.append((frame, wanted))
            places = apply(np.linalg.inv(frame), np.array([slot.position for slot in served]))
            across = {s.row: round(float(at[1]), 3) for s, at in zip(served, places, strict=True)}
            looks = self._looks(tuple(across.items()), bench.height)
            for slot, place in zip(served, places, strict=True):
                if look := next((one for one in looks if slot.row in one.rows), None):
                    wanted.append(_Wanted(float(place[0]), look, slot))
                else:
                    unseen.append(slot.name)
        stops: list[Stop] = []
        for (frame, wanted), turned in product(aisles, (False, True)):
            run = _stops(frame, [one for one in wanted if one.look.turned == turned])
            here = (stops[-1].at if stops else home_of(site))[:2]
            if run and math.dist(here, run[-1].at[:2]) < math.dist(here, run[0].at[:2]):
                run.reverse()
            stops += run
        start = stops[-1].pose if stops else home_of(site)
        stops += tree_stops(site, self._description, self._field_deg, chosen, start)
        if not stops:
            raise InputError("the camera sees no slot well; check the benches' height and aisles")
        return Survey(Route(stops=tuple(stops)), unseen)

    def _best_looks(self, rows: tuple[tuple[int, float], ...], height: float) -> list[_Look]:
        """For rows at these distances to the left of the aisle's centre line."""
        across = np.array([offset for _, offset in rows])
        places = np.stack(np.broadcast_arrays(_ALONG, across[:, None], height), axis=-1)
        mounts = self._mounts(across, height)
        seen = [self.sees(_facing(turned) @ camera, places) for camera, turned in mounts]
        looks, left = [], np.ones(len(rows), bool)
        while mounts and left.any():
            shown = [left & sight.any(axis=1) for sight in seen]
            stretches = [
                _longest(sight[which].min(axis=0, initial=True))
                for sight, which in zip(seen, shown, strict=True)
            ]
            worth = [
                which.sum() ** 2 * (end - start)
                for which, (start, end) in zip(shown, stretches, strict=True)
            ]
            if worth[best := int(np.argmax(worth))] <= 0:
                break
            numbers = tuple(row for (row, _), used in zip(rows, shown[best], strict=True) if used)
            start, end = stretches[best]
            margin = min(self._settings.margin, (end - start) / 2)
            looks.append(_Look(*mounts[best], numbers, start + margin, end - margin))
            left &= ~shown[best]
        return looks

    def _mounts(self, across: Array, height: float) -> list[tuple[Array, bool]]:
        """Camera poses on the base to choose from, steepest first."""
        if not (arm := self._scara):
            return [(self._description.pose_of(CAMERA_FRAME), turned) for turned in (False, True)]
        side = math.copysign(1, across[0])
        ahead = arm.shoulder[0] + 0.4 * arm.reach
        widest = math.sqrt((arm.reach - _PARKING) ** 2 - (0.4 * arm.reach) ** 2)
        top = arm.wrist_height + arm.upper[0] - 0.08
        crop = Bench(
            name="any", centre=(0, float(across.mean())), length=9, height=height, rows=1
        ).model_copy(update={"spacing": float(np.ptp(across)) + 0.3})
        mounts = []
        for out, lift in product(np.linspace(widest, -widest, 23), np.arange(top, 0.9, -0.1)):
            lens = np.array([ahead, side * out, lift])
            if not self._settings.nearest / 2 < lift - height < self._settings.farthest:
                continue
            try:
                joints = arm.inverse(look_at(lens, side * math.pi / 2, 1, 0), self._arm.elbow)
            except Refused:
                continue
            if room(arm, joints[0][None], np.eye(4), [crop], self._arm) >= _PARKING:
                tilts = np.radians(np.arange(85, 30, -5))
                mounts += [(look_at(lens, side * math.pi / 2, tilt, 0), False) for tilt in tilts]
        return mounts


def _stops(frame: Array, wanted: list[_Wanted]) -> list[Stop]:
    """Each slot allows the base a stretch of aisle. Taking them by their far ends needs fewest."""
    groups: list[list[_Wanted]] = []
    for one in sorted(wanted, key=lambda one: one.along - one.look.start):
        if groups and one.along - one.look.end <= groups[-1][0].along - groups[-1][0].look.start:
            groups[-1].append(one)
        else:
            groups.append([one])
    stops = []
    for group in groups:
        last, first = group[0].along - group[0].look.start, max(o.along - o.look.end for o in group)
        base = frame @ FloorPose((first + last) / 2, 0, 0).matrix() @ _facing(group[0].look.turned)
        looks = {id(one.look): one.look for one in group}.values()
        views = sorted((View.of(base @ look.camera) for look in looks), key=lambda v: v.heading_deg)
        bench = min((one.slot.bench for one in group), key=lambda bench: bench.name)
        columns = [one.slot.column for one in group if one.slot.bench == bench]
        row = min(one.slot.row for one in group if one.slot.bench == bench)
        name = f"{bench.name}-r{row}-c{min(columns)}..{max(columns)}"
        stops.append(Stop(name=name, at=FloorPose.of(base).to_degrees(), views=tuple(views)))
    return stops


def _facing(turned: bool) -> Array:
    return FloorPose(0, 0, math.pi * turned).matrix()


def _same_line(one: Array, other: Array) -> bool:
    apart = FloorPose.of(np.linalg.inv(one) @ other)
    return abs(apart.y) < _SAME_AISLE and abs(wrap(2 * apart.yaw)) < 0.02


def _longest(seen: Array) -> tuple[float, float]:
    """The ends of the longest run, or an empty stretch."""
    edges = np.flatnonzero(np.diff(seen, prepend=False, append=False)).reshape(-1, 2)
    if not len(edges):
        return 0.0, 0.0
    start, end = edges[np.diff(edges).argmax()]
    return float(_ALONG[start]), float(_ALONG[end - 1])
