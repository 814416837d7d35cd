"""One plant as a cloud standing on its board."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from greenhouse_inspector.core.arrays import Array

_TIP_AREA = 12e-6


@dataclass(frozen=True)
class Head:
    points: Array  # x along the aisle, z up from the board
    lens: Array  # where it was seen from, in the same frame
    spacing: float  # between neighbouring points
    colors: Array | None = None  # BGR, one for each point
    crowding: float = 0.0  # the share of its outline in the picture that meets other plants

    def keeping(self, which: Array) -> "Head":
        colors = None if self.colors is None else self.colors.compress(which, axis=0)
        return replace(self, points=self.points.compress(which, axis=0), colors=colors)

    @cached_property
    def height(self) -> float:
        """The level above which only a leaf's tip is left, at any point density."""
        rank = min(round(_TIP_AREA / self.spacing**2), len(self.points) - 1)
        return float(np.partition(self.points[:, 2], -1 - rank)[-1 - rank])

    @cached_property
    def middle(self) -> Array:
        """On the plant's axis, at half its height.

        The axis comes from the upper leaves, which neither the head nor its neighbours hide.
        """
        sample = self.points[:: len(self.points) // 1500 + 1]
        centres = []
        for level in (0.55, 0.7):
            upper = sample[sample[:, 2] >= min(level * self.height, sample[:, 2].max()), :2]
            ordered = np.sort(upper, axis=0)
            trim = len(ordered) // 25
            centres.append((ordered[trim] + ordered[-1 - trim]) / 2)
        return np.append(np.mean(centres, axis=0), self.height / 2)

    @cached_property
    def radius(self) -> float:
        """Half the width across the line of sight, leaving out stray leaves."""
        ordered = np.sort(self.facing_lens(self.points[:: len(self.points) // 1500 + 1])[:, 0])
        trim = len(ordered) // 50
        return float(ordered[-1 - trim] - ordered[trim]) / 2

    @property
    def distance(self) -> float:
        return math.dist(self.lens, self.middle)

    @property
    def elevation(self) -> float:
        return math.atan2(self.lens[2] - self.middle[2], math.dist(self.lens[:2], self.middle[:2]))

    def facing_lens(self, points: Array) -> Array:
        """`points` about the plant's axis, turned so that y runs away from the lens."""
        away = self.middle[:2] - self.lens[:2]
        angle = math.atan2(away[0], away[1])
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)
        return np.asarray((points - np.append(self.middle[:2], 0).astype(np.float32)) @ turn)
