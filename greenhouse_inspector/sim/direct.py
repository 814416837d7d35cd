"""The simulator as navigator, arm hardware and camera, in one process with no ROS."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta, timezone

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import CalibrationFile
from greenhouse_inspector.core.capture import Capture, CaptureInfo, Placement, ThermalInfo, new_id
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.robot.aiming import arm_for
from greenhouse_inspector.robot.description import CAMERA_FRAME, THERMAL_FRAME
from greenhouse_inspector.robot.journal import Journal
from greenhouse_inspector.robot.patrol import Patrol
from greenhouse_inspector.robot.settings import RobotSettings
from greenhouse_inspector.sim.sensors import HUMIDITY, LIGHT_LUX, THERMAL_CAMERA
from greenhouse_inspector.sim.world import World

FRAME_SECONDS = 0.25  # waiting for a picture and what is found in it


class DirectRobot:
    """`locate` finds plants' middles in a picture, and `keep` takes each capture."""

    def __init__(
        self,
        world: World,
        locate: Callable[[Capture], list[Array]],
        keep: Callable[[Capture], None],
        started: datetime | None = None,
    ) -> None:
        self._world, self._locate, self._keep = world, locate, keep
        self._started = started or datetime.now(timezone.utc)

    def patrol(self, journal: Journal, robot: RobotSettings) -> Patrol:
        site = self._world.site
        arm = arm_for(self, self._world.description, site, robot)
        return Patrol(self, arm, self, site, journal, settings=robot.patrol)

    def go_to(self, goal: FloorPose) -> int:
        self._world.drive_to(goal)
        self._world.advance(self._world.base.remaining())
        return 0

    def where(self) -> FloorPose:
        return FloorPose.of(self._world.map_error @ self._world.base_pose.matrix())

    base_pose = where

    def joints(self) -> Array:
        return self._world.arm.at

    def follow(self, waypoints: Sequence[Array], seconds: Sequence[float]) -> None:
        self._world.arm.start(waypoints, seconds)
        self._world.advance(sum(seconds))

    def settle(self, seconds: float) -> None:
        self._world.advance(seconds)

    def look(self) -> list[Array]:
        return self._locate(self._picture(CaptureInfo()))

    def capture(self, patrol: str, slot: str, flags: Sequence[str]) -> str:
        world, name = self._world, new_id()
        thermal_pose = np.linalg.inv(world.pose_of(CAMERA_FRAME)) @ world.pose_of(THERMAL_FRAME)
        info = CaptureInfo(
            id=name,
            time=self._started + timedelta(seconds=round(world.seconds, 3)),
            robot="sim",
            patrol=patrol,
            stop=slot or None,
            flags=tuple(flags),
            humidity=HUMIDITY,
            light=LIGHT_LUX,
            thermal=ThermalInfo(
                camera=CalibrationFile.of(THERMAL_CAMERA),
                pose=Placement.of(thermal_pose, CAMERA_FRAME),
            ),
        )
        self._keep(self._picture(info, world.thermal()))
        return name

    def _picture(self, info: CaptureInfo, thermal: Array | None = None) -> Capture:
        self._world.advance(FRAME_SECONDS)
        self.exposure = exposure = self._world.expose()
        placed = info.seen_from(
            self._world.map_error @ self._world.pose_of(CAMERA_FRAME), self._world.site
        )
        return Capture(exposure.color, exposure.depth, self._world.camera, thermal, info=placed)
