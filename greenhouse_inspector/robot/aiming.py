"""Closed-loop aiming: put a plant's middle on the optical axis, at the set distance."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose, apply, from_xyz_rpy, look_at
from greenhouse_inspector.core.site import Site, Slot
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.motion import durations, safe_path
from greenhouse_inspector.robot.route import View, camera_heading
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, RobotSettings, ViewSettings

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


class Reach:
    """Clear paths to a view, from given joints on a base that stands still."""

    def __init__(self, arm: Scara, site: Site, view: ViewSettings, settings: ArmSettings) -> None:
        self._arm, self._site, self._view, self._settings = arm, site, view, settings

    def to_slot(
        self, slot: Slot, joints: Array, base: Array, middle: Array | None = None
    ) -> tuple[list[Array], tuple[str, ...]]:
        view = self._view
        target = slot.position + _EXPECTED_MIDDLE if middle is None else middle
        elevations = np.radians(np.clip(np.add(view.elevation_deg, _ALTERNATIVES), 0, 90))
        heading = camera_heading(slot, view.slant_deg)
        cameras = (look_at(target, heading, elevation, view.distance) for elevation in elevations)
        what = f"{slot.name} near {view.elevation_deg:g} degrees"
        return self._first(cameras, joints, base, what)

    def to_view(
        self, view: View, joints: Array, base: Array
    ) -> tuple[list[Array], tuple[str, ...]]:
        """If the base parked too far off, the lens gives way towards it."""
        inwards = np.append(base[:2, 3] - view.lens[:2], 0)
        inwards /= max(float(np.linalg.norm(inwards)), 1e-6)
        cameras = (from_xyz_rpy(inwards * step) @ view.matrix() for step in (0, 0.03, 0.06, 0.1))
        return self._first(cameras, joints, base, f"the crop from {view.lens}")

    def to_joints(self, goals: Sequence[Array], joints: Array, base: Array) -> list[Array]:
        benches = self._site.benches_near(base[:3, 3]) or self._site.benches[:1]
        return safe_path(self._arm, joints, goals, base, benches, self._settings)

    def _first(
        self, cameras: Iterable[Array], joints: Array, base: Array, what: str
    ) -> tuple[list[Array], tuple[str, ...]]:
        reasons: list[str] = []
        for camera in cameras:
            try:
                goals = self._arm.inverse(np.linalg.inv(base) @ camera, self._settings.elbow)
                return self.to_joints(goals, joints, base), ("view_adjusted",) * bool(reasons)
            except Refused as refusal:
                reasons.append(str(refusal))
        raise Refused(f"no safe view of {what}: {reasons[0]}")


class FixedCamera:
    """In the arm's place on a robot that has none."""

    def __init__(self, settle: Callable[[float], None], settings: ArmSettings) -> None:
        self._settle, self._seconds = settle, settings.settle_seconds

    def aim(self, slot_name: str) -> Aimed:
        self._settle(self._seconds)
        return Aimed(0, ("not_aimed",))

    def point(self, view: View) -> Aimed:
        self._settle(self._seconds)
        return Aimed(0, ())

    def fold(self) -> None:
        pass


def is_folded(joints: Array, settings: ArmSettings) -> bool:
    return bool(np.abs(joints - settings.folded).max() <= _FOLDED_WITHIN)


def arm_for(
    hardware: Hardware, description: Description, site: Site, robot: RobotSettings
) -> "Aimer | FixedCamera":
    if description.arm_joints:
        return Aimer(hardware, Scara(description), site, robot.view, robot.arm)
    return FixedCamera(hardware.settle, robot.arm)


class Aimer:
    def __init__(
        self, hardware: Hardware, arm: Scara, site: Site, view: ViewSettings, settings: ArmSettings
    ) -> None:
        self._hardware, self._arm, self._site = hardware, arm, site
        self._view, self._settings = view, settings
        self._reach = Reach(arm, site, view, settings)

    def aim(self, slot_name: str) -> Aimed:
        slot = self._site.slot(slot_name)
        # The map may jump, so it is read once and the loop closes in the base's frame.
        base = self._hardware.base_pose().matrix()
        target = slot.position + _EXPECTED_MIDDLE
        sightings: list[Array] = []
        for move in range(1, self._settings.max_moves + 1):
            path, flags = self._reach.to_slot(slot, self._hardware.joints(), base, target)
            self._move(path)
            self._hardware.settle(self._settings.settle_seconds)
            if slot.bench.crop != "lettuce":  # only a head has a middle to home in on
                return Aimed(move, flags)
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

    def point(self, view: View) -> Aimed:
        base = self._hardware.base_pose().matrix()
        path, flags = self._reach.to_view(view, self._hardware.joints(), base)
        self._move(path)
        self._hardware.settle(self._settings.settle_seconds)
        return Aimed(1, flags)

    def fold(self) -> None:
        if not is_folded(joints := self._hardware.joints(), self._settings):
            base = self._hardware.base_pose().matrix()
            self._move(self._reach.to_joints([np.array(self._settings.folded)], joints, base))
            if not is_folded(self._hardware.joints(), self._settings):
                raise Refused("the arm stopped short of its folded pose")

    def _move(self, path: list[Array]) -> None:
        self._hardware.follow(path[1:], durations(self._arm, path))
