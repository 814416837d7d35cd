"""Each apple's skin and defects, from a square cut out around its box."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Box, Instance
from greenhouse_inspector.vision.regions import RegionFinder
from greenhouse_inspector.vision.yolo import PAD_GREY, resized, trimmed

CLASSES = ("skin", "defect")
MARGIN = 1.25  # the square's side over the box's longer one
SIDES = (96, 160)  # of the network's input, for fruit on the tree and for close-ups
_CLOSE_UP = 110  # pixels
_FINE = 192
_BATCH = 32


class Fruit(NamedTuple):
    skin: Instance
    defect: Instance | None
    outline: Array  # of both, in the picture's pixels, to a fraction of one


def cut_out(color: Array, box: Box, side: int) -> tuple[Array, Array, int]:
    """The network's input, and the square's corner and side in the picture."""
    size = round(MARGIN * max(box[2] - box[0], box[3] - box[1]))
    left, top = (box[0] + box[2] - size) // 2, (box[1] + box[3] - size) // 2
    inside = color[max(top, 0) : top + size, max(left, 0) : left + size]
    above, before = max(-top, 0), max(-left, 0)
    padding = above, size - above - inside.shape[0], before, size - before - inside.shape[1]
    square = cv2.copyMakeBorder(inside, *padding, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3)
    return resized(square, side, side), np.array([left, top]), size


class FruitSegmenter:
    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.finder = RegionFinder(folder, "apple", threads)

    def __call__(
        self, color: Array, apples: Sequence[Instance], text: Array | None
    ) -> list[Fruit | None]:
        by_side = defaultdict(list)
        for index, apple in enumerate(apples):
            by_side[SIDES[max(apple.mask.shape) > _CLOSE_UP]].append(index)
        fruit: list[Fruit | None] = [None] * len(apples)
        for side, indices in by_side.items():
            for batch in (
                indices[start : start + _BATCH] for start in range(0, len(indices), _BATCH)
            ):
                cuts = [cut_out(color, apples[index].box, side) for index in batch]
                tensors = [np.stack([square for square, _, _ in cuts])]
                tensors += [] if text is None else [np.tile(text, (len(batch), 1))]
                for index, (_, corner, size), logits in zip(
                    batch, cuts, self.finder.session.run(*tensors)[0], strict=True
                ):
                    fruit[index] = _fruit(logits, corner, size, color.shape, apples[index].score)
        return fruit


def _fruit(
    logits: Array, corner: Array, size: int, shape: tuple[int, ...], score: float
) -> Fruit | None:
    ground, skin, defect = cv2.split(logits)
    whole = np.logaddexp(skin, defect) - ground
    fine = cv2.resize(whole, (_FINE, _FINE)) > 0
    outlines, _ = cv2.findContours(fine.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    # A twig may cut a fruit in two, but a speck is no part of it.
    areas = [cv2.contourArea(outline) for outline in outlines]
    parts = [o[:, 0] for o, area in zip(outlines, areas, strict=True) if area > 0.15 * max(areas)]
    near, far = np.maximum(corner, 0), np.minimum(corner + size, shape[1::-1])
    (x0, y0), (x1, y1) = near - corner, far - corner
    is_fruit, is_defect = (
        cv2.resize(lead, (size, size))[y0:y1, x0:x1] > 0 for lead in (whole, defect - skin)
    )
    sound = trimmed("apple", score, near[0].item(), near[1].item(), is_fruit & ~is_defect)
    rot = trimmed("defect", score, near[0].item(), near[1].item(), is_fruit & is_defect)
    if not parts or not (sound or rot):
        return None
    points = np.vstack(parts) + 0.5
    outward = points - points.mean(axis=0)
    # A contour runs through the middles of the outermost pixels.
    points += 0.5 * outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1)
    bare = Instance("apple", score, (0, 0, 0, 0), np.zeros((0, 0), bool))
    return Fruit(sound or bare, rot, points * size / _FINE + corner - 0.5)
