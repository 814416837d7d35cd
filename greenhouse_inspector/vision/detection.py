"""Boxes from a detector's model folder, at one scale or several, in tiles where need be."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import read_card
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.vision.session import Session
from greenhouse_inspector.vision.yolo import INPUT_PIXELS, candidates, fitting_scale, padded, scaled

_TILE = 1280
_TILE_OVERLAP = 288  # so anything smaller lies whole in some tile
_BOX_OVERLAP, _SAME_BOX = 0.55, 0.6
_PART_OF_ANOTHER = 0.7
_MOST = 2000
_LEAST_ZOOM, _MOST_ZOOM = 1.8, 3.5  # from one scale to the next


class Detector:
    def __init__(self, folder: Path, crop: str, threads: int = 0) -> None:
        self.card = read_card(folder, crop, "boxes")
        self.session = Session(folder, self.card, threads)

    def scales(self, shape: tuple[int, ...], finest: float = 0.0) -> list[float]:
        """That of the whole picture, and steps from there to `finest` if it is much finer."""
        whole = fitting_scale(shape, self.card.input_pixels or INPUT_PIXELS)
        if finest < _LEAST_ZOOM * whole:
            return [whole]
        steps = math.ceil(math.log(finest / whole, _MOST_ZOOM))
        return list(np.geomspace(whole, finest, steps + 1))

    def __call__(
        self, color: Array, min_score: float, scales: Sequence[float] = ()
    ) -> list[Instance]:
        """Best first."""
        views = [
            view
            for scale in scales or self.scales(color.shape)
            for view in self._tiles(color, scale, min_score)
        ]
        rows = _distinct(views, min_score)
        boxes = np.clip(np.rint(rows[:, :4]), 0, np.tile(color.shape[1::-1], 2)).astype(int)
        return [
            Instance.boxed(self.card.classes[int(label)], score, (x0, y0, x1, y1))
            for (x0, y0, x1, y1), (score, label) in zip(
                boxes.tolist(), rows[:, 4:6].tolist(), strict=True
            )
            if x1 > x0 and y1 > y0
        ]

    def _tiles(self, color: Array, scale: float, min_score: float) -> Iterator[Array]:
        """For each tile, rows of x0, y0, x1, y1, score and class, in the picture's pixels."""
        small, scales = scaled(color, scale)
        side = self.session.fixed_side or _TILE
        size = np.array(small.shape[1::-1])
        for x, y in product(*(_starts(length, side) for length in size)):
            tile = small[y : y + side, x : x + side]
            outputs = [part[0] for part in self.session.run(padded(tile, self.session.fixed_side))]
            levels = list(zip(outputs[::2], outputs[1::2], strict=True))
            boxes, scores, labels = candidates(levels, min_score)[:3]
            near, far = np.array([x, y]), np.add([x, y], tile.shape[1::-1])
            boxes = np.clip(boxes + np.tile(near, 2), np.tile(near, 2), np.tile(far, 2))
            cut = ((boxes[:, :2] < near + 2) & (near > 0)) | (
                (boxes[:, 2:] > far - 2) & (far < size)
            )
            rows = np.column_stack([boxes / np.tile(scales, 2), scores, labels])
            yield rows[~cut.any(axis=1)]


def _starts(length: int, side: int) -> list[int]:
    overlap = min(_TILE_OVERLAP, side // 2)
    count = max(math.ceil((length - overlap) / (side - overlap)), 1)
    return list(np.linspace(0, max(length - side, 0), count).round().astype(int).tolist())


def _distinct(views: Sequence[Array], min_score: float) -> Array:
    rows = np.vstack([np.c_[view, np.full(len(view), n)] for n, view in enumerate(views)])
    sized = np.hstack([rows[:, :2], rows[:, 2:4] - rows[:, :2]]).tolist()
    kept = cv2.dnn.NMSBoxes(sized, rows[:, 4].tolist(), min_score, _BOX_OVERLAP)[:_MOST]
    rows = _voted(rows[np.array(kept, int)], rows)
    if len(views) > 1:
        # Another scale may have found a part of the same thing, or several of them as one.
        areas = np.prod(rows[:, 2:4] - rows[:, :2], axis=1)
        inside = shared_areas(rows, rows) > _PART_OF_ANOTHER * np.minimum.outer(areas, areas)
        again = inside & (rows[:, 5, None] == rows[:, 5]) & (rows[:, 6, None] != rows[:, 6])
        stays = np.ones(len(rows), bool)
        for index in np.flatnonzero(again.any(axis=1)):
            stays[index] = not (again[index, :index] & stays[:index]).any()
        rows = rows[stays]
    return np.asarray(rows)


def _voted(kept: Array, rows: Array) -> Array:
    """Each box becomes the mean of those that it stands for, which is steadier than the best."""
    shared = shared_areas(kept, rows)
    ours, theirs = (np.prod(some[:, 2:4] - some[:, :2], axis=1) for some in (kept, rows))
    weights = (shared >= _SAME_BOX * (ours[:, None] + theirs - shared)) * rows[:, 4] ** 2
    return np.hstack([weights @ rows[:, :4] / weights.sum(axis=1, keepdims=True), kept[:, 4:]])


def shared_areas(boxes: Array, others: Array) -> Array:
    near = np.maximum(boxes[:, None, :2], others[:, :2])
    far = np.minimum(boxes[:, None, 2:4], others[:, 2:4])
    return np.asarray(np.maximum(far - near, 0).prod(axis=2))
