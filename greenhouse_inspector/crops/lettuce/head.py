"""One plant as a cloud standing on its board."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.vision.clouds import centroid, outline

_TIP_AREA = 12e-6
_AXIS_LEVELS = (0.62, 0.74, 0.84, 0.92)
_SKIRT = 0.2
_MOST_DISAGREEMENT = 0.03
_HIDDEN_SIDE = 0.025  # of its height: how far a side view pulls both estimates towards the lens


@dataclass(frozen=True)
class Head:
    points: Array  # x along the aisle, z up from the board
    lens: Array  # where it was seen from, in the same frame
    spacing: float  # between neighbouring points
    colors: Array | None = None  # BGR, one for each point
    crowding: float = 0.0  # the share of its outline in the picture that meets other plants
    fringe: float = 0.0  # how much wider the leaves are than their outermost points

    def keeping(self, which: Array) -> "Head":
        if which.all():
            return self
        colors = None if self.colors is None else self.colors.compress(which, axis=0)
        return replace(self, points=self.points.T.compress(which, axis=1).T, colors=colors)

    @cached_property
    def height(self) -> float:
        """The level above which only a leaf's tip is left, at any point density."""
        rank = min(round(_TIP_AREA / self.spacing**2), len(self.points) - 1)
        return float(np.partition(self.points[:, 2], -1 - rank)[-1 - rank])

    @cached_property
    def middle(self) -> Array:
        """On the plant's axis, at half its height.

        Two estimates of the axis are averaged: the middle of the upper leaves, which nothing
        hides, and the axis of a dome fitted to all that shows.
        """
        sample = self.points[:: len(self.points) // 1200 + 1].astype(float)
        z = sample[:, 2]
        top = min(self.height, z.max())
        levels = (sample.compress(z >= min(share * top, top), axis=0) for share in _AXIS_LEVELS)
        crown = np.mean([centroid(outline(level[:, :2])) for level in levels], axis=0)
        x, y, z = (sample.compress(z >= min(_SKIRT * top, top), axis=0) - np.append(crown, 0)).T
        terms = np.array([2 * x, 2 * y, z**2, np.ones_like(z)])
        dome = np.linalg.lstsq(terms @ terms.T, terms @ (x**2 + y**2), rcond=None)[0][:2]
        away = (crown - self.lens[:2]) / math.dist((*crown, 0), self.lens)
        axis = crown + np.clip(dome, -_MOST_DISAGREEMENT, _MOST_DISAGREEMENT) / 2
        return np.append(axis + _HIDDEN_SIDE * self.height * away, self.height / 2)

    @property
    def distance(self) -> float:
        return math.dist(self.lens, self.middle)

    @property
    def elevation(self) -> float:
        return math.atan2(self.lens[2] - self.middle[2], math.dist(self.lens[:2], self.middle[:2]))
