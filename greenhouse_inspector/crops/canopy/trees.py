"""From sights of one side of a row to its trees: the near row, cut into crowns, each measured.

In the row's frame, x runs along it, y away from the camera, and z up from the ground.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.crops.canopy.sight import Sight

_BIN = 0.05
_LOWEST_LEAF = 0.25  # below it is grass
_BEYOND_WIDTH = 0.5
_LEAST_AREA = 0.12  # square metres of foliage, from the side
_CLOSEST_TREES, _WIDEST_TREE = 0.8, 6.0
_VOLUME_CELL = 0.2
_LOST_TIP = 0.01  # of a leaf, to the thinning and to the doubtful depth at its rim
_SEEN_BEYOND = 0.08


@dataclass(frozen=True)
class Tree:
    start: float  # of the stretch of row that is its own
    end: float
    position: Array  # in the world
    slot: str | None = None
    sizes: dict[str, float] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


class Side:
    """One side of the nearest row."""

    def __init__(self, sights: Sequence[Sight], max_distance: float) -> None:
        self._sights, self._row = sights, sights[0].row
        self.from_world = _row_frame(sights)
        points = apply(self.from_world, np.vstack([sight.points for sight in sights]))
        self._depths = self._near_row(points, max_distance)
        kept = self.holds(points)
        self._points = points[kept]
        self._at_top = np.concatenate([sight.at_top for sight in sights])[kept]

    def holds(self, points: Array) -> Array:
        """Which points in the row's frame are of the near row."""
        front, back = self._depths
        return (points[:, 1] > front) & (points[:, 1] < back) & (points[:, 2] > _LOWEST_LEAF)

    def trees(self) -> list[Tree]:
        stretches = self._at_slots() if self._row else self._at_valleys()
        return [tree for stretch in stretches if (tree := self._tree(*stretch))]

    def _near_row(self, points: Array, max_distance: float) -> tuple[float, float]:
        if self._row:
            return -self._row.width / 2 - _BEYOND_WIDTH, self._row.width / 2 + _BEYOND_WIDTH
        counts, edges = np.histogram(
            points[points[:, 2] > _LOWEST_LEAF, 1], np.arange(0, max_distance + 2, 0.2)
        )
        dense = np.flatnonzero(counts > max(0.15 * counts.max(), 20))
        if not len(dense) or edges[dense[0]] > max_distance:
            return 0, 0
        clear = np.flatnonzero(counts[dense[0] :] <= 0.01 * counts.max())
        return 0, float(edges[dense[0] + clear[0] + 1] if len(clear) else edges[-1])

    def _profile(self) -> tuple[Array, Array]:
        """Places along the row, and the height of foliage at each, gaps left out."""
        cells = np.floor(self._points[:, ::2] / _BIN).astype(int)
        first = cells[:, 0].min() - 20
        outline = np.zeros((cells[:, 0].max() + 21 - first, cells[:, 1].max() + 1), np.float32)
        outline[cells[:, 0] - first, cells[:, 1]] = _BIN
        return (np.arange(len(outline)) + first + 0.5) * _BIN, outline.sum(axis=1)

    def _at_slots(self) -> Iterator[tuple[float, float, str | None, tuple[str, ...]]]:
        assert self._row
        spacing, seen = self._row.spacing, self._seen(0.0)
        places, heights = self._profile() if len(self._points) else (np.zeros(1), np.zeros(1))
        offsets = np.arange(-0.4 * spacing, 0.4 * spacing, _BIN)

        def parting(midway: float) -> float:
            foliage = np.interp(midway + offsets, places, heights)
            return midway + float(offsets[np.argmin(foliage + 0.1 * np.abs(offsets))])

        for slot in self._row.slots():
            at = float(apply(self.from_world, slot.position)[0])
            if seen.min() - spacing < at < seen.max() + spacing:
                yield parting(at - spacing / 2), parting(at + spacing / 2), slot.name, ()

    def _at_valleys(self) -> Iterator[tuple[float, float, str | None, tuple[str, ...]]]:
        if not len(self._points):
            return
        places, heights = self._profile()
        smooth = cv2.GaussianBlur(heights[:, None], (1, 0), 0, sigmaY=0.1 / _BIN)[:, 0]
        for first, last in pairwise([0, *_valleys(smooth), len(places) - 1]):
            leafy = places[first:last][heights[first:last] > 0]
            if len(leafy) and np.ptp(leafy) > _WIDEST_TREE:
                # Whole metres of the world, so that the cuts stay put as more of it is seen.
                cuts = np.arange(np.floor(leafy[0] / 2) * 2, leafy[-1] + 2, 2).clip(
                    places[first], places[last]
                )
                yield from ((a, b, None, ("hedge",)) for a, b in pairwise(cuts.tolist()))
            else:
                yield float(places[first]), float(places[last]), None, ()

    def _tree(
        self, start: float, end: float, slot: str | None, flags: tuple[str, ...]
    ) -> Tree | None:
        own = (self._points[:, 0] >= start) & (self._points[:, 0] < end)
        points = self._points[own]
        area = len(np.unique(np.floor(points[:, ::2] / _BIN) @ (4096, 1))) * _BIN**2
        if area < _LEAST_AREA:
            middle = (start + end) / 2
            if not (slot and self._all_seen(middle - 0.4, middle + 0.4, 0.0)):
                return None
            return Tree(start, end, self._in_world(middle, 0, 0), slot, flags=("missing",))
        (left, right), top = _ends(points[:, 0]), _ends(points[:, 2])[1]
        # A crown's two flanks lie level with its trunk.
        flanks = np.abs(points[:, 0] - (left + right) / 2) > 0.38 * (right - left)
        line = 0.0 if self._row else float(np.percentile(points[flanks | ~flanks.any(), 1], 55))
        sizes = {"height": top, "width": right - left, "volume": _volume(points, line)}
        if not self._all_seen(left - _SEEN_BEYOND, right + _SEEN_BEYOND, line):
            sizes, flags = {}, (*flags, "cut_off")
        elif np.count_nonzero(self._at_top[own] & (points[:, 2] > top - 0.15)) > 2:
            sizes, flags = {"width": right - left}, (*flags, "top_cut_off")
        if "hedge" not in flags and any(
            np.count_nonzero(np.abs(points[:, 0] - at) < _BIN) > 40 for at in (start, end)
        ):
            flags = (*flags, "touching")
        return Tree(
            start, end, self._in_world((left + right) / 2, line, top / 2), slot, sizes, flags
        )

    def _seen(self, line: float) -> Array:
        """The stretch of the row that each sight covers, `line` away."""
        stretches = []
        for sight in self._sights:
            lens, rays = (
                apply(self.from_world, sight.pose[:3, 3]),
                sight.corners @ self.from_world[:3, :3].T,
            )
            along = lens[0] + rays[:, 0] * (line - lens[1]) / np.maximum(rays[:, 1], 0.1)
            stretches.append((along.min(), along.max()))
        return np.array(stretches)

    def _all_seen(self, start: float, end: float, line: float) -> bool:
        seen, places = self._seen(line), np.linspace(start, end, 30)[:, None]
        return bool(((places > seen[:, 0]) & (places < seen[:, 1])).any(axis=1).all())

    def _in_world(self, *point: float) -> Array:
        return apply(np.linalg.inv(self.from_world), np.array(point, float))


def _row_frame(sights: Sequence[Sight]) -> Array:
    """Without a row from the site, it runs the way that the robot drove, or across the picture."""
    lenses = np.array([sight.pose[:3, 3] for sight in sights])
    gaze, row = sum(sight.pose[:2, 2] for sight in sights), sights[0].row
    driven = (lenses[-1] - lenses[0])[:2]
    along = (
        row.pose[:2, 0]
        if row
        else driven
        if np.linalg.norm(driven) > 2
        else gaze @ np.array([[0, -1], [1, 0]])
    )
    away = np.array([-along[1], along[0]]) / np.linalg.norm(along)
    away *= np.copysign(1, away @ gaze)
    frame = np.eye(4)
    frame[:2, :2] = (away[1], -away[0]), away
    frame[1, 3] = -away @ (row.centre if row else lenses[:, :2].mean(axis=0))
    frame[0, 3] = -frame[0, :2] @ row.centre if row else 0  # so its cells move with the row
    frame[2, 3] = -(row.height if row else np.median([sight.ground for sight in sights]))
    return frame


def _valleys(heights: Array) -> list[int]:
    """The lowest place between each two crowns."""
    from scipy.signal import find_peaks

    peaks, shape = find_peaks(heights, prominence=0.1, distance=_CLOSEST_TREES / _BIN)
    crowns = peaks[shape["prominences"] > 0.4 * heights[peaks]]
    lows = (
        a + np.flatnonzero(heights[a:b] <= heights[a:b].min() + 1e-3) for a, b in pairwise(crowns)
    )
    return [int(low[len(low) // 2]) for low in lows]


def _ends(values: Array) -> tuple[float, float]:
    """The second from each end, which a stray point cannot move."""
    low, high = np.partition(values, (1, len(values) - 2))[[1, -2]]
    return float(low) - _LOST_TIP, float(high) + _LOST_TIP


def _volume(points: Array, line: float) -> float:
    """Each cell of the side view is as thick behind the row's line as it is in front."""
    _, cells = np.unique(np.floor(points[:, ::2] / _VOLUME_CELL) @ (4096, 1), return_inverse=True)
    fronts = np.zeros(cells.max() + 1)
    np.maximum.at(fronts, cells, line - points[:, 1])
    return float(2 * fronts.sum() * _VOLUME_CELL**2)
