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
_DEEPEST = 0.055  # metres from a fruit's front to its rim
_BATCH, _FEW = 32, 4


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
        self,
        color: Array,
        apples: Sequence[Instance],
        text: Array | None = None,
        depth: Array | None = None,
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
                answers = self._logits(np.stack([square for square, _, _ in cuts]), text)
                for index, (_, corner, size), logits in zip(batch, cuts, answers, strict=True):
                    fruit[index] = _fruit(
                        logits, corner, size, color.shape, apples[index].score, depth
                    )
        return fruit

    def _logits(self, squares: Array, text: Array | None) -> Array:
        """A close-up is worth seeing from its four sides."""
        turns = range(4 if squares.shape[1] == SIDES[1] and len(squares) <= _FEW else 1)
        batch = np.concatenate([np.rot90(squares, turn, (1, 2)) for turn in turns])
        told = [] if text is None else [np.tile(text, (len(batch), 1))]
        answers = np.split(self.finder.session.run(batch, *told)[0], len(turns))
        return np.asarray(
            np.mean([np.rot90(a, -turn, (1, 2)) for turn, a in enumerate(answers)], axis=0)
        )


def _fruit(
    logits: Array,
    corner: Array,
    size: int,
    shape: tuple[int, ...],
    score: float,
    depth: Array | None,
) -> Fruit | None:
    ground, skin, defect = cv2.split(logits)
    whole = np.logaddexp(skin, defect) - ground
    if depth is not None:
        whole = np.where(_behind(whole > 0, depth, corner, size), np.minimum(whole, -4), whole)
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


def _behind(mask: Array, depth: Array, corner: Array, size: int) -> Array:
    """Where the mask has run on to another apple, which only depth tells from this one."""
    cells = ((np.arange(len(mask)) + 0.5) * size / len(mask)).astype(int)
    rows, columns = (np.clip(cells + corner[1 - axis], 0, depth.shape[axis] - 1) for axis in (0, 1))
    depths = depth[np.ix_(rows, columns)]
    if not (readings := depths[mask & (depths > 0)]).size:
        return np.zeros_like(mask)
    front = np.percentile(readings, 25)
    beyond = np.uint8(mask & (depths > front + _DEEPEST + 0.004 * front**2))
    # A rim's blend with the background is thinner than this.
    solid = cv2.morphologyEx(beyond, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8), anchor=(0, 0))
    near = (depths > 0) & (depths < front + _DEEPEST)
    return np.asarray((cv2.dilate(solid, np.ones((5, 5), np.uint8)) > 0) & ~near)
