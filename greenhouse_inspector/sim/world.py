"""A kinematic robot in a rendered greenhouse, on its own clock."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.description import CAMERA_FRAME, THERMAL_FRAME, Description
from greenhouse_inspector.robot.occupancy import site_grid
from greenhouse_inspector.robot.route import patrol_order, stop_for
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings, ViewSettings
from greenhouse_inspector.sim.planner import Planner
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import build_scene
from greenhouse_inspector.sim.sensors import Exposure, expose, thermal_counts

TOP_SPEED = 0.5
ACCELERATION = 0.5
TURN_SPEED = 0.6
PARKING_DISTANCE = 0.05
PARKING_ANGLE = math.radians(2)


@dataclass
class Mover:
    """Follows straight legs, from rest to rest."""

    at: Array
    legs: deque[tuple[Array, Array, float]] = field(default_factory=deque)
    elapsed: float = 0.0

    def start(self, waypoints: Sequence[Array], seconds: Sequence[float]) -> None:
        ends = pairwise([self.at, *waypoints])
        self.legs, self.elapsed = (
            deque((a, b, t) for (a, b), t in zip(ends, seconds, strict=True)),
            0.0,
        )

    def halt(self) -> None:
        self.legs.clear()

    def remaining(self) -> float:
        return sum(seconds for *_, seconds in self.legs) - self.elapsed if self.legs else 0.0

    def advance(self, seconds: float) -> None:
        self.elapsed += seconds
        while self.legs and self.elapsed >= self.legs[0][2] - 1e-9:
            _, self.at, taken = self.legs.popleft()
            self.elapsed -= taken
        if self.legs:
            start, end, total = self.legs[0]
            share = self.elapsed / total
            self.at = start + (end - start) * share**2 * (3 - 2 * share)


class World:
    def __init__(self, site: Site, seed: int, description: Description | None = None) -> None:
        self.site, self.description = site, description or Description()
        self.scara = Scara(self.description)
        self.scene = build_scene(site, seed)
        self.rng = np.random.default_rng([seed, 1])
        self.seconds = 0.0
        self._planner = Planner(site_grid(site), self.description.footprint)
        first = stop_for(site.slot(patrol_order(site)[0]), site, self.scara, ViewSettings()).pose
        self.base = Mover(np.array(first))
        self.arm = Mover(np.array(ArmSettings().folded))

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.scene.mesh, Light())

    @property
    def base_pose(self) -> FloorPose:
        return FloorPose(float(self.base.at[0]), float(self.base.at[1]), wrap(self.base.at[2]))

    def advance(self, seconds: float) -> None:
        self.seconds += seconds
        self.base.advance(seconds)
        self.arm.advance(seconds)

    def drive_to(self, goal: FloorPose) -> None:
        """Set off. Like a real base, it parks a little off the goal."""
        poses = np.array([self.base.at, *self._planner.path(self.base_pose, goal)])
        bearing, miss = self.rng.uniform(0, math.tau), PARKING_DISTANCE * self.rng.random() ** 0.5
        poses[-1] += (
            miss * math.cos(bearing),
            miss * math.sin(bearing),
            PARKING_ANGLE * self.rng.uniform(-1, 1),
        )
        poses[:, 2] = np.unwrap(poses[:, 2])
        # The peak speed and acceleration of the eased profile stay within the limits.
        seconds = [
            max(
                1.5 * math.hypot(x, y) / TOP_SPEED,
                (6 * math.hypot(x, y) / ACCELERATION) ** 0.5,
                1.5 * abs(turn) / TURN_SPEED,
                0.1,
            )
            for x, y, turn in np.diff(poses, axis=0)
        ]
        self.base.start(list(poses[1:]), seconds)

    def pose_of(self, link: str) -> Array:
        positions = dict(zip(self.scara.names, self.arm.at, strict=True))
        pose = self.base_pose.matrix()
        for joint in self.description.chain(link):
            pose = pose @ joint.transform(positions.get(joint.name, 0.0))
        return pose

    def expose(self) -> Exposure:
        return expose(self.renderer, self.pose_of(CAMERA_FRAME), self.rng)

    def thermal(self) -> Array:
        return thermal_counts(self.renderer, self.pose_of(THERMAL_FRAME), self.rng)
