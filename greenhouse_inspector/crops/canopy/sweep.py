"""Follows a row as the robot drives past it, and records each tree once."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.crop import Run, Step
from greenhouse_inspector.core.observation import Observation, observation_of
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.crops.canopy.sight import Sight, sight_of
from greenhouse_inspector.crops.canopy.trees import Side, Tree

_LEAST_STEP = 0.2  # metres between the frames that are kept
_SETTLE_EVERY, _CLEAR_BY = 8.0, 3.5
_SAME_GAZE = math.cos(math.radians(35))
_STREAM_SECONDS = 2.0
_SAME_LANE = 1.2
_NO_PIECE = 1000  # indices of records that were never a part of one picture

Describe = Callable[[Tree, float | None], dict[str, Any]]


class _Seen(NamedTuple):
    sight: Sight
    pieces: list[Observation]
    blank: Observation


class Sweep(Run):
    """`describe` gives a record's fields from a tree and its density."""

    def __init__(self, describe: Describe, max_distance: float) -> None:
        self._describe, self._max_distance = describe, max_distance
        self._seen: list[_Seen] = []
        self._recorded: list[Tree] = []  # of this pass, lately
        self._numbers, self._spare_indices = count(1), count(_NO_PIECE)
        self._slots: dict[str, int] = {}
        self._driven, self._due_at = 0.0, -math.inf
        self._seen_when_due: _Seen | None = None

    def add(self, frame: Capture, found: list[Observation]) -> Step:
        pose, due = frame.info.pose, self._is_due(frame)
        pieces = [one for one in found if one.points is not None]
        if not pose or frame.depth is None or len(pieces) < len(found):
            flagged = [replace(one, flags=(*one.flags, "not_followed")) for one in found]
            return Step(found, flagged if due is not False else [])
        clouds = [np.zeros((0, 3)), *(one.points for one in pieces)]
        ground = (
            pieces[0].features["ground"]
            if pieces
            else self._seen[-1].sight.ground
            if self._seen
            else 0
        )
        sight = sight_of(frame, pose.matrix(), np.vstack(clouds), ground)  # type: ignore[arg-type]
        settled = [] if self._continues(sight) else self.finish()
        step = (
            math.dist(sight.pose[:2, 3], self._seen[-1].sight.pose[:2, 3]) if self._seen else None
        )
        if step is None or step > _LEAST_STEP:
            light = [replace(one, instance=None, points=None) for one in pieces]
            blank = observation_of(frame, "canopy", 0, label="canopy", frame=pose.frame)
            self._seen.append(_Seen(sight, light, blank))
            self._driven += step or 0
        if self._driven > _SETTLE_EVERY:
            settled += self._settle(_CLEAR_BY)
        elif due and self._seen[-1] is self._seen_when_due:  # it stands still
            settled += self._settle(_CLEAR_BY, or_whole=True)
        self._seen_when_due = self._seen[-1] if due else self._seen_when_due
        return Step(found, settled)

    def finish(self) -> list[Observation]:
        settled = self._settle(-math.inf) if self._seen else []
        self._seen, self._recorded = [], []
        return settled

    def _is_due(self, frame: Capture) -> bool | None:
        """True every few seconds of a live stream or a bag, and None for other frames."""
        if not (frame.info.recording and frame.info.time):
            return None
        if abs((now := frame.info.time.timestamp()) - self._due_at) < _STREAM_SECONDS:
            return False
        self._due_at = now
        return True

    def _continues(self, sight: Sight) -> bool:
        """Whether it is of the same side of the same row."""
        if not self._seen:
            return True
        last = self._seen[-1].sight
        gaze, before = (one.pose[:2, 2] / np.linalg.norm(one.pose[:2, 2]) for one in (sight, last))
        sideways = abs((sight.pose[:2, 3] - last.pose[:2, 3]) @ before)
        return bool(sight.row == last.row and gaze @ before > _SAME_GAZE and sideways < _SAME_LANE)

    def _settle(self, clear_by: float, or_whole: bool = False) -> list[Observation]:
        """Record the trees that the camera is well past, and forget the frames of older ones."""
        side, self._driven = Side([seen.sight for seen in self._seen], self._max_distance), 0.0
        lenses = np.array(
            [apply(side.from_world, seen.sight.pose[:3, 3])[0] for seen in self._seen]
        )
        done = [float(apply(side.from_world, tree.position)[0]) for tree in self._recorded]
        records = []
        for tree in side.trees():
            gap = max(tree.start - lenses[-1], lenses[-1] - tree.end)
            ready = gap > clear_by or (or_whole and "volume" in tree.sizes)
            if ready and not any(tree.start <= at < tree.end for at in done):
                nearest = int(np.abs(lenses - apply(side.from_world, tree.position)[0]).argmin())
                records.append(self._record(tree, side, self._seen[nearest]))
                self._recorded = [*self._recorded[-40:], tree]
        kept = np.abs(lenses - lenses[-1]) < clear_by + _SETTLE_EVERY
        self._seen = [seen for seen, keep in zip(self._seen, kept, strict=True) if keep]
        return records

    def _record(self, tree: Tree, side: Side, nearest: _Seen) -> Observation:
        def its_own(pieces: list[Observation]) -> list[Observation]:
            places = (apply(side.from_world, np.array(one.position))[0] for one in pieces)
            own = [
                one for one, at in zip(pieces, places, strict=True) if tree.start <= at < tree.end
            ]
            return sorted((one for one in own if one.box), key=lambda one: -one.features["pixels"])

        pieces = [one for seen in self._seen for one in its_own(seen.pieces)]
        outline = sum(one.features["outline"] for one in pieces)
        density = sum(one.features["pixels"] for one in pieces) / outline if outline else None
        shown = its_own(nearest.pieces)
        record = shown[0] if shown else replace(nearest.blank, index=next(self._spare_indices))
        number = self._slots.get(tree.slot or "") or next(self._numbers)
        if tree.slot:
            self._slots[tree.slot] = number  # the other side of it is the same tree
        return replace(record, track=number, features={}, **self._describe(tree, density))
