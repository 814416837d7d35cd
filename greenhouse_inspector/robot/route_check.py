"""Finds the stops of a route that cannot be done on a map, and draws the route there."""

import math
from collections.abc import Collection

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.aiming import Reach
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.occupancy import FREE, OCCUPIED, Grid
from greenhouse_inspector.robot.route import Route, Stop, home_of
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import RobotSettings

_GOOD, _BAD, _BENCH, _HOME = (60, 140, 20), (30, 30, 220), (190, 225, 190), (200, 110, 20)
_PICTURE_PIXELS = 1500


class RouteChecker:
    def __init__(self, site: Site, grid: Grid, robot: RobotSettings) -> None:
        description = Description(robot.hardware)
        self._site, self._grid, self._footprint = site, grid, description.footprint
        self._folded = np.array(robot.arm.folded)
        self._reach = (
            Reach(Scara(description), site, robot.view, robot.arm)
            if description.arm_joints
            else None
        )
        self._floor = grid.with_keep_out(site)
        passable = self._floor.room() >= (min(self._footprint) + grid.resolution) / 2
        self._regions = cv2.connectedComponents(np.uint8(passable))[1]
        self._home = self._region(home_of(site))

    def problems(self, route: Route) -> dict[str, str]:
        if not self._home:
            x, y, _ = home_of(self._site)
            raise InputError(
                f"home, at ({x:.2f}, {y:.2f}), is not on free floor; set it in the site"
            )
        found = {stop.name: self.problem(stop) for stop in route.stops}
        return {name: problem for name, problem in found.items() if problem}

    def problem(self, stop: Stop) -> str | None:
        outline = self._outline(stop.pose)
        if not self._floor.holds(self._floor.cell(outline)):
            return "blocked: it is off the map"
        under = self._floor.cells[self._floor.inside(outline)]
        if (under != FREE).any():
            what = "a bench or an obstacle" if OCCUPIED in under else "unmapped floor"
            return f"blocked: the base would stand on {what}"
        if self._region(stop.pose) != self._home:
            return "unreachable: no way from home is wide enough"
        return self.out_of_reach(stop)

    def out_of_reach(self, stop: Stop) -> str | None:
        try:
            for name in stop.slots:
                slot = self._site.slot(name)
                if self._reach:
                    self._reach.to_slot(slot, self._folded, stop.pose.matrix())
            for view in stop.views:
                if self._reach:
                    self._reach.to_view(view, self._folded, stop.pose.matrix())
        except (Refused, InputError) as refusal:
            return f"out of reach: {refusal}"
        return None

    def draw(self, route: Route | None = None, problems: Collection[str] = ()) -> Array:
        """Green stops can be done and red ones cannot. Home is blue."""
        stops, home = route.stops if route else (), home_of(self._site)
        benches = {bench.name: bench.corners()[:, :2] for bench in self._site.benches}
        places = np.vstack([*benches.values(), home[:2], *(stop.at[:2] for stop in stops)])
        grid = self._grid.cropped(places, 2.5)
        scale = _PICTURE_PIXELS / max(grid.cells.shape)
        grey = cv2.resize(
            grid.cells[::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST
        )
        picture: Array = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)

        def pixels(points: Array) -> Array:
            scaled = (points - grid.origin) / grid.resolution * scale
            return np.asarray(np.rint(scaled * (1, -1) + (0, len(grey))), np.int32)

        def label(text: str, at: Array, ink: tuple[int, int, int]) -> None:
            cv2.putText(picture, text, pixels(at).tolist(), 0, 0.5, ink, 1, cv2.LINE_AA)

        for outline in benches.values():
            cv2.fillConvexPoly(picture, pixels(outline), _BENCH)
        picture[grey == OCCUPIED] = 0
        for name, outline in benches.items():
            label(name, outline.mean(axis=0), (40, 80, 40))
        marks = [(stop.pose, _BAD if stop.name in problems else _GOOD) for stop in stops]
        for pose, ink in [(home, _HOME), *sorted(marks, key=lambda mark: mark[1] == _BAD)]:
            ahead = np.add(pose[:2], 0.3 * np.array([math.cos(pose.yaw), math.sin(pose.yaw)]))
            cv2.polylines(picture, [pixels(self._outline(pose))], True, ink, 1, cv2.LINE_AA)
            tail, tip = pixels(np.array([pose[:2], ahead])).tolist()
            cv2.arrowedLine(picture, tail, tip, ink, 2, cv2.LINE_AA, tipLength=0.3)
        for number, stop in enumerate(stops, 1):
            if len(stops) <= 60 or stop.name in problems:
                label(str(number), np.add(stop.at[:2], (-0.2, 0.08)), (0, 0, 0))
        return picture

    def _outline(self, pose: FloorPose) -> Array:
        half = np.append(self._footprint, 0) / 2
        return apply(pose.matrix(), half * [[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])[:, :2]

    def _region(self, pose: FloorPose) -> int:
        cell = self._floor.cell(np.array(pose[:2]))
        return int(self._regions[tuple(cell)]) if self._floor.holds(cell) else 0
