"""Paths for the simulated base. This stands in for Nav2, and is no part of the robot."""

import math

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.occupancy import Grid

_MARGIN = 0.05


class Planner:
    def __init__(self, grid: Grid, footprint: tuple[float, float], slides: bool) -> None:
        self._grid, self._slides = grid, slides
        self._room = grid.room()
        self._free = self._room > max(footprint) / 2 + _MARGIN
        self._turning_room = math.hypot(*footprint) / 2 + 2 * _MARGIN

    def path(self, start: FloorPose, goal: FloorPose) -> list[FloorPose]:
        """Straight legs. A real change of heading is made on the spot, where there is room."""
        ends = np.array([start[:2], goal[:2]])
        cells = self._grid.cell(ends)
        if not self._grid.holds(cells) or not self._free[tuple(cells[1])]:
            raise Refused("the goal is occupied or off the map")
        if not self._slides:
            return _steered(start, self._legs(ends[0], ends[1]), goal.yaw)
        if abs(wrap(goal.yaw - start.yaw)) < 0.2:
            return [FloorPose(x, y, goal.yaw) for x, y in self._legs(ends[0], ends[1])]
        roomy = self._grid.centre(np.argwhere(self._room > self._turning_room))
        turn = roomy[np.linalg.norm(roomy[:, None] - ends, axis=2).sum(axis=1).argmin()]
        before, after = self._legs(ends[0], turn), [turn, *self._legs(turn, ends[1])]
        return [FloorPose(x, y, start.yaw) for x, y in before] + [
            FloorPose(x, y, goal.yaw) for x, y in after
        ]

    def _legs(self, start: Array, goal: Array) -> list[Array]:
        if self._clear(start, goal):
            return [goal]
        trail = [*self._grid.centre(self._search(start, goal)), goal]
        legs = [start]
        while trail:
            reach = next(
                (i for i in reversed(range(len(trail))) if self._clear(legs[-1], trail[i])), 0
            )
            legs.append(trail[reach])
            trail = trail[reach + 1 :]
        return legs[1:]

    def _clear(self, start: Array, end: Array) -> bool:
        line = np.linspace(start, end, 2 + int(2 * math.dist(start, end) / self._grid.resolution))
        return bool(self._free[tuple(self._grid.cell(line).T)].all())

    def _search(self, start: Array, goal: Array) -> Array:
        shape, free = self._free.shape, self._free.ravel()
        first, last = (
            int(np.ravel_multi_index(tuple(self._grid.cell(end)), shape)) for end in (start, goal)
        )
        here = np.tile(np.flatnonzero(free), 2)
        there = here + np.repeat([1, shape[1]], len(here) // 2)
        here, there = here[free[there]], there[free[there]]
        graph = coo_matrix((1 + 0.5 / self._room.ravel()[here], (here, there)), (free.size,) * 2)
        _, previous = dijkstra(
            graph.tocsr(), directed=False, indices=last, return_predecessors=True
        )
        if previous[first] < 0:
            raise Refused("no path leads to the goal")
        trail = [first]
        while trail[-1] != last:
            trail.append(previous[trail[-1]])
        return np.stack(np.unravel_index(trail, shape), axis=1)


def _steered(start: FloorPose, corners: list[Array], last_yaw: float) -> list[FloorPose]:
    """It turns on the spot to face each leg, unless a little steering will do."""
    poses = [start]
    for x, y in corners:
        here = poses[-1]
        bearing = math.atan2(y - here.y, x - here.x)
        if math.dist(here[:2], (x, y)) > 0.15 and abs(wrap(bearing - here.yaw)) > 0.2:
            poses.append(here._replace(yaw=bearing))
        poses.append(FloorPose(x, y, poses[-1].yaw))
    if abs(wrap(last_yaw - poses[-1].yaw)) < 0.2:
        return [*poses[1:-1], poses[-1]._replace(yaw=last_yaw)]
    return [*poses[1:], poses[-1]._replace(yaw=last_yaw)]
