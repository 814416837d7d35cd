"""Model-labelled outlines of whole apples, by SAM, from boxes and from close-ups."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import read_picture, write_picture
from greenhouse_inspector.crops.apple.crop import CLOSE_UP_PIXELS
from greenhouse_inspector.crops.apple.fruit import cut_out
from greenhouse_inspector.training import orchard_renders
from greenhouse_inspector.training.box_masks import SAM_SIDE, prompted_masks, solid
from greenhouse_inspector.training.examples import tracked
from greenhouse_inspector.training.jobs import Job, fingerprint
from greenhouse_inspector.training.sets.labelled import Labelled, Pool, Shape
from greenhouse_inspector.vision.yolo import resized

_SMALLEST = 28  # pixels
_MOST_ON_TREES = 768
_ON_TREE_CELL, _CLOSE_UP_CELL = 128, 256


class Cut(NamedTuple):
    """One fruit with what is around it. `regions` has 1 on its skin and 2 on its defects."""

    color: Array
    regions: Array
    note: str = ""


def around(color: Array, regions: Array, note: str = "") -> Cut:
    x, y, width, height = cv2.boundingRect(np.uint8(regions > 0))
    margin = round(0.6 * max(width, height))
    part = (
        slice(max(y - margin, 0), y + height + margin),
        slice(max(x - margin, 0), x + width + margin),
    )
    return Cut(color[part].copy(), regions[part].copy(), note)


def is_close_up(one: Labelled) -> bool:
    return "apple" not in one.labels and (one.mask is not None or "defect" in one.labels)


def detector_pools(job: Job) -> list[Pool]:
    close = [one for one in job.pictures if is_close_up(one)]
    whole = [
        Labelled(one.picture, tuple(Shape.traced("apple", cut.regions > 0) for cut in cuts))
        for one, (cuts, complete) in zip(close, close_ups(close, job.work), strict=True)
        if complete
    ]
    rendered = [
        Labelled(view.color, tuple(box for box, _ in orchard_renders.fruit_in(view.load().owners)))
        for view in orchard_renders.fruit_views(job.work, job.scenes)
    ]
    pools = [
        Pool([one for one in job.pictures if not is_close_up(one)]),
        Pool(whole, 0.18, math.sqrt(CLOSE_UP_PIXELS / job.recipe.pixels)),
        Pool(rendered, 0.18),
    ]
    return [pool for pool in pools if pool.pictures]


def close_ups(pictures: Sequence[Labelled], work: Path) -> list[tuple[list[Cut], bool]]:
    """For each picture, the apples that were outlined, and whether that is all of them."""
    found = []
    per_sheet = (SAM_SIDE // _CLOSE_UP_CELL) ** 2
    for start in tracked(range(0, len(pictures), per_sheet), "Outlining close-ups"):
        group = pictures[start : start + per_sheet]
        colors = [read_picture(one.picture) for one in group]
        defects = [
            one.regions(["defect"], color.shape) for one, color in zip(group, colors, strict=True)
        ]
        cells = [resized(color, _CLOSE_UP_CELL, _CLOSE_UP_CELL) for color in colors]
        boxes = np.tile([0.02, 0.02, 0.98, 0.98], (len(cells), 1)) * _CLOSE_UP_CELL
        masks = _outlined(cells, boxes, work / f"sam/{fingerprint(group)}.png", centred=True)
        for one, color, defect, mask in zip(group, colors, defects, masks, strict=True):
            shrink = min(400 / max(color.shape), 1)
            size = round(color.shape[1] * shrink), round(color.shape[0] * shrink)
            defect = cv2.resize(defect, size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
            fruit = round_parts(solid((cv2.resize(np.float32(mask), size) > 0.5) | defect))
            cuts = [
                Cut(resized(color, *size), part * np.uint8(1 + defect), one.note) for part in fruit
            ]
            found.append(
                (
                    cuts,
                    bool(cuts) and bool(np.any(fruit, axis=0)[defect].sum() >= 0.95 * defect.sum()),
                )
            )
    return found


def round_parts(mask: Array) -> list[Array]:
    """SAM takes apples that touch for one. What is not round once parted is dropped."""
    room = cv2.distanceTransform(np.uint8(mask), cv2.DIST_L2, 5)
    rows, columns = np.indices(mask.shape)
    least, powers = max(0.5 * room.max(), 8), []
    while (radius := room.max()) > least:
        row, column = np.unravel_index(room.argmax(), room.shape)
        squared = (rows - row) ** 2 + (columns - column) ** 2
        room[squared < (1.25 * radius) ** 2] = 0
        powers.append(squared - radius**2)
    parts = [solid(mask & (np.argmin(powers, axis=0) == number)) for number in range(len(powers))]
    return [
        part
        for part in parts
        if part.sum() > 0.92 * cv2.contourArea(cv2.convexHull(cv2.findNonZero(np.uint8(part))))
    ]


def on_trees(pictures: Sequence[Labelled], work: Path) -> list[Cut]:
    """These are taken to be sound, but for any defect that is outlined."""
    marked = []
    for one in pictures:
        size = np.tile(read_picture(one.picture).shape[1::-1], 2)
        edges = (
            np.rint(np.clip(s.box, 0, 1) * size).astype(int)
            for s in one.things()
            if s.label == "apple"
        )
        marked += [(one, box) for box in edges if min(box[2:] - box[:2]) >= _SMALLEST]
    chosen = np.linspace(0, len(marked) - 1, min(len(marked), _MOST_ON_TREES)).astype(int)
    cuts, per_sheet = [], (SAM_SIDE // _ON_TREE_CELL) ** 2
    for start in tracked(range(0, len(chosen), per_sheet), "Outlining fruit on trees"):
        group = [marked[index] for index in chosen[start : start + per_sheet]]
        colors = {one: read_picture(one.picture) for one, _ in group}
        squares = [cut_out(colors[one], tuple(box), _ON_TREE_CELL) for one, box in group]
        boxes = [
            (box - np.tile(at, 2)) * _ON_TREE_CELL / side
            for (_, box), (_, at, side) in zip(group, squares, strict=True)
        ]
        kept = work / f"sam/{fingerprint(colors, np.array(boxes).tolist())}.png"
        masks = _outlined([square for square, _, _ in squares], np.array(boxes), kept)
        for (one, box), (_, at, side), mask in zip(group, squares, masks, strict=True):
            color, scale = colors[one], side / _ON_TREE_CELL
            back = np.c_[np.eye(2) * scale, at + (scale - 1) / 2]
            fruit = cv2.warpAffine(np.float32(mask), back, color.shape[1::-1]) > 0.5
            # A mask that does not fill its box out is of a leaf, or of a sliver of the fruit.
            if np.count_nonzero(fruit) > 0.4 * np.prod(box[2:] - box[:2]):
                cuts.append(
                    around(color, fruit * (1 + one.regions(["defect"], color.shape)), one.note)
                )
    return cuts


def _outlined(
    cells: Sequence[Array], boxes: Array, kept: Path, centred: bool = False
) -> list[Array]:
    """SAM takes as long over one fruit as over a sheet of them, so they are laid out on one."""
    side = len(cells[0])
    corners = (
        np.array([divmod(index, SAM_SIDE // side)[::-1] for index in range(len(cells))]) * side
    )
    windows = [(slice(y, y + side), slice(x, x + side)) for x, y in corners]
    if not kept.is_file():
        sheet, labels = (
            np.zeros((SAM_SIDE, SAM_SIDE, 3), np.uint8),
            np.zeros((SAM_SIDE,) * 2, np.uint8),
        )
        for window, cell in zip(windows, cells, strict=True):
            sheet[window] = cell
        points = (corners + side / 2)[:, None] if centred else None
        for window, mask in zip(
            windows, prompted_masks(sheet, boxes + np.tile(corners, 2), points), strict=True
        ):
            labels[window] = solid(mask[window])
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_picture(partial := kept.with_suffix(".part.png"), labels)
        partial.replace(kept)
    labels = read_picture(kept, cv2.IMREAD_UNCHANGED)
    return [labels[window] > 0 for window in windows]
