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
from greenhouse_inspector.robot.occupancy import OCCUPIED, site_grid
from greenhouse_inspector.robot.route import home_of
from greenhouse_inspector.robot.settings import TOP_SPEED, RobotSettings
from greenhouse_inspector.sim.planner import Planner
from greenhouse_inspector.sim.render import Light, Renderer
from greenhouse_inspector.sim.scene import Scene, build_scene, structure
from greenhouse_inspector.sim.sensors import Exposure, color_camera, expose, thermal_counts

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
    def __init__(self, site: Site, seed: int, robot: RobotSettings | None = None) -> None:
        robot = robot or RobotSettings()
        self.site, self._seed, self.description = site, seed, Description(robot.hardware)
        self.camera, self._slides = color_camera(robot.hardware.camera), robot.hardware.slides
        self.joint_names = [joint.name for joint in self.description.arm_joints]
        self.rng = np.random.default_rng([seed, 1])
        self.seconds = 0.0
        self.base = Mover(np.array(home_of(site)))
        self.twist = np.zeros(3)  # driven from outside, in the base's own frame
        self.arm = Mover(np.array(robot.arm.folded[: len(self.joint_names)]))
        self.map_error = np.eye(4)  # takes a true pose to where the robot believes it is

    @cached_property
    def scene(self) -> Scene:
        return build_scene(self.site, self._seed)

    @cached_property
    def renderer(self) -> Renderer:
        return Renderer(self.scene.mesh, Light())

    @cached_property
    def _planner(self) -> Planner:
        grid = site_grid(self.site).with_keep_out(self.site)
        for box in structure(self.site):
            if box.kind == "person":
                corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * box.size[:2] / 2
                grid.cells[grid.inside(box.pose[:2, 3] + corners)] = OCCUPIED
        return Planner(grid, self.description.footprint, self._slides)

    @property
    def base_pose(self) -> FloorPose:
        return FloorPose(float(self.base.at[0]), float(self.base.at[1]), wrap(self.base.at[2]))

    def advance(self, seconds: float) -> None:
        self.seconds += seconds
        self.base.advance(seconds)
        self.arm.advance(seconds)
        if self.twist.any():
            self.base.at = np.array(self.base_pose.after(*self.twist * seconds))

    def drive_to(self, goal: FloorPose) -> None:
        """Set off. Like a real base, it parks a little off the goal, and may be a little lost."""
        distance, degrees = self.site.simulation.localisation_error
        true = FloorPose(*np.add(goal, self._miss(distance, math.radians(degrees))))
        poses = np.array([self.base.at, *self._planner.path(self.base_pose, goal)])
        poses[-1] = np.add(true, self._miss(PARKING_DISTANCE, PARKING_ANGLE))
        self.map_error = goal.matrix() @ np.linalg.inv(true.matrix())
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

    def _miss(self, distance: float, angle: float) -> tuple[float, float, float]:
        bearing, miss = self.rng.uniform(0, math.tau), distance * self.rng.random() ** 0.5
        return miss * math.cos(bearing), miss * math.sin(bearing), angle * self.rng.uniform(-1, 1)

    def pose_of(self, link: str) -> Array:
        positions = dict(zip(self.joint_names, self.arm.at, strict=True))
        return np.asarray(self.base_pose.matrix() @ self.description.pose_of(link, positions))

    def expose(self) -> Exposure:
        return expose(self.renderer, self.pose_of(CAMERA_FRAME), self.rng, self.camera)

    def thermal(self) -> Array:
        return thermal_counts(self.renderer, self.pose_of(THERMAL_FRAME), self.rng)
