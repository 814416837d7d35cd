"""Closed-loop aiming: put a plant's middle on the optical axis, at the set distance."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose, apply, look_at
from greenhouse_inspector.core.site import Site, Slot
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.motion import durations, safe_path
from greenhouse_inspector.robot.route import camera_heading
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, ViewSettings

_EXPECTED_MIDDLE = np.array([0, 0, 0.055])
_CATCHMENT = 0.45  # of the spacing
_FOLDED_WITHIN = 0.02
# Other views to try, as changes of elevation in degrees, nearest first.
_ALTERNATIVES = (0, -1.5, 1.5, -3, 3, -5, 5, -10, 10)


class Hardware(Protocol):
    def joints(self) -> Array: ...

    def base_pose(self) -> FloorPose:
        """In the map."""

    def follow(self, waypoints: Sequence[Array], seconds: Sequence[float]) -> None: ...

    def settle(self, seconds: float) -> None: ...

    def look(self) -> list[Array]:
        """Plants' middles in the optical frame, from a picture taken after this call."""


class Aimed(NamedTuple):
    moves: int
    flags: tuple[str, ...]


class Aimer:
    def __init__(
        self, hardware: Hardware, arm: Scara, site: Site, view: ViewSettings, settings: ArmSettings
    ) -> None:
        self._hardware, self._arm, self._site = hardware, arm, site
        self._view, self._settings = view, settings

    def aim(self, slot_name: str) -> Aimed:
        slot = self._site.slot(slot_name)
        # The map may jump, so it is read once and the loop closes in the base's frame.
        base = self._hardware.base_pose().matrix()
        target = slot.position + _EXPECTED_MIDDLE
        sightings: list[Array] = []
        for move in range(1, self._settings.max_moves + 1):
            path, change = self._plan(slot, target, base)
            self._move(path)
            self._hardware.settle(self._settings.settle_seconds)
            flags = ("view_adjusted",) if change else ()
            camera = base @ self._arm.forward(self._hardware.joints())
            middles = [apply(camera, middle) for middle in self._hardware.look()]
            nearest = min(middles, key=lambda m: math.dist(m[:2], slot.position[:2]), default=None)
            if (
                nearest is not None
                and math.dist(nearest[:2], slot.position[:2]) < _CATCHMENT * slot.bench.spacing
            ):
                sightings.append(nearest)
            if not sightings:
                return Aimed(move, (*flags, "not_aimed"))
            # Each sighting has its own noise, and their mean has less.
            target = np.mean(sightings, axis=0)
            error = math.dist(target, camera[:3, 3] + camera[:3, 2] * self._view.distance)
            if error <= self._settings.tolerance:
                return Aimed(move, flags)
        return Aimed(
            move, flags if error <= 3 * self._settings.tolerance else (*flags, "not_aimed")
        )

    def fold(self) -> None:
        folded = np.array(self._settings.folded)
        if np.abs(self._hardware.joints() - folded).max() > _FOLDED_WITHIN:
            self._move(self._path_to([folded], self._hardware.base_pose().matrix()))
        if np.abs(self._hardware.joints() - folded).max() > _FOLDED_WITHIN:
            raise Refused("the arm stopped short of its folded pose")

    def _plan(self, slot: Slot, target: Array, base: Array) -> tuple[list[Array], float]:
        reasons = []
        for change in _ALTERNATIVES:
            elevation = math.radians(min(max(self._view.elevation_deg + change, 0), 90))
            camera = look_at(
                target, camera_heading(slot, self._view.slant_deg), elevation, self._view.distance
            )
            try:
                goals = self._arm.inverse(np.linalg.inv(base) @ camera, self._settings.elbow)
                return self._path_to(goals, base), change
            except Refused as refusal:
                reasons.append(str(refusal))
        raise Refused(
            f"no safe view of {slot.name} near {self._view.elevation_deg:g} degrees: {reasons[0]}"
        )

    def _path_to(self, goals: Sequence[Array], base: Array) -> list[Array]:
        return safe_path(
            self._arm, self._hardware.joints(), goals, base, self._site.benches, self._settings
        )

    def _move(self, path: list[Array]) -> None:
        self._hardware.follow(path[1:], durations(self._arm, path))
