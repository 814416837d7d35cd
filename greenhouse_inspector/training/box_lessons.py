"""Batches and losses for detectors."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.lighting import Rng
from greenhouse_inspector.training.loop import Batch, Lessons, as_pictures, best_device
from greenhouse_inspector.training.offline import v8DetectionLoss
from greenhouse_inspector.training.sets.labelled import Pool, Shape
from greenhouse_inspector.training.windows import jittered, loaded, warped, window
from greenhouse_inspector.vision.detection import shared_areas
from greenhouse_inspector.vision.yolo import BINS, STRIDES, fitting_scale

BATCH = 16
_SIDE = 256
_WHOLE_SIDE = 320  # pictures up to this size at run time are shown whole
_BACKGROUND_SHARE = 0.14
_LEAST_SHOWN = 0.25

Marked = tuple[Array, list[list[float]]]  # a picture, and class, x0, y0, x1, y1 for each thing


class BoxSampler:
    """Windows and mosaics around the things marked, the rarer classes more often."""

    def __init__(
        self,
        pools: Sequence[Pool],
        backgrounds: Sequence[Path],
        classes: Sequence[str],
        recipe: Recipe,
    ) -> None:
        self._recipe, self._classes, self._backgrounds = recipe, list(classes), backgrounds
        side = math.sqrt(recipe.pixels)
        self._whole = side <= _WHOLE_SIDE
        self.side = 32 * math.ceil(side / 32) if self._whole else _SIDE
        self._pictures = [one for pool in pools for one in pool.pictures]
        self._zoom = {one: pool.zoom for pool in pools for one in pool.pictures}
        self._things = {
            one: [
                _oval(s) if recipe.rounded else s
                for s in one.things()
                if s.label in classes and not s.crowd
            ]
            for one in self._pictures
        }
        counts = Counter(shape.label for things in self._things.values() for shape in things)
        self._rarity = {label: count**-0.5 for label, count in counts.items()}
        shares = []
        for pool, weight, _ in pools:
            worth = np.sqrt([sum(self._rarity[s.label] for s in self._things[one]) for one in pool])
            worth = np.maximum(worth, worth.mean() / 2 or 1)
            shares.append(weight * worth / worth.sum())
        self._shares = np.concatenate(shares) / sum(pool.weight for pool in pools)

    def draw(self, rng: Rng) -> Marked:
        side = self.side
        cuts = [[0, side], [0, side]]
        for axis in cuts:
            if rng.random() < (0.2 if self._whole else 0.45):
                axis.insert(1, int(rng.uniform(0.35, 0.65) * side))
        color, rows = np.empty((side, side, 3), np.uint8), []
        for x0, x1 in zip(cuts[0], cuts[0][1:], strict=False):
            for y0, y1 in zip(cuts[1], cuts[1][1:], strict=False):
                part, found = self._window(np.array([x1 - x0, y1 - y0]), rng)
                color[y0:y1, x0:x1] = jittered(part, rng)
                rows += [np.add(row, [0, x0, y0, x0, y0]).tolist() for row in found]
        return color, rows

    def _window(self, size: Array, rng: Rng) -> Marked:
        if self._backgrounds and rng.random() < _BACKGROUND_SHARE:
            color = self._background(size, rng)
            if rng.random() < 0.6:
                return color, []
            return self._pasted_on(color, size, rng)
        color, things, transform = self._placed(size, rng)
        rows = [self._row(thing, color.shape, transform, size) for thing in things]
        marked = warped(color, transform, size), [row for row in rows if row]
        return (
            self._with_more(marked, size, rng)
            if self._recipe.rounded and rng.random() < 0.4
            else marked
        )

    def _with_more(self, marked: Marked, size: Array, rng: Rng) -> Marked:
        """Fruit from another picture, since a few hundred are soon learnt by heart."""
        ground, rows = marked
        taken = np.reshape(rows, (-1, 5))[:, 1:]
        color, things, transform = self._placed(size, rng)
        cover = np.zeros(ground.shape[:2], np.uint8)
        for thing in things:
            row = self._row(thing, color.shape, transform, size)
            if row and not shared_areas(np.array([row[1:]]), taken).any():
                cover |= _drawn(thing, color.shape, transform, size)
                rows = [*rows, row]
        alpha = cv2.blur(cover.astype(np.float32), (3, 3))
        return cv2.blendLinear(warped(color, transform, size), ground, alpha, 1 - alpha), rows

    def _placed(self, size: Array, rng: Rng) -> tuple[Array, list[Shape], Array]:
        one = self._pictures[rng.choice(len(self._pictures), p=self._shares)]
        color, things = loaded(one.picture, self._recipe.pixels), self._things[one]
        scale = fitting_scale(color.shape, self._recipe.pixels) * rng.lognormal(0, 0.28)
        scale *= self._zoom[one]
        if self._whole:
            scale *= (size.prod() / self.side**2) ** 0.3
        at = None
        if things and rng.random() < 0.8:
            rarity = np.array([self._rarity[thing.label] for thing in things])
            box = things[rng.choice(len(things), p=rarity / rarity.sum())].box
            at = (box[:2] + box[2:]) / 2 * color.shape[1::-1]
        angle = 0.0 if self._recipe.upright else rng.choice([0, 0, 1, 2, 3]) * math.pi / 2
        # A box turned by any other angle no longer fits what is in it.
        if all(thing.rings for thing in things) and rng.random() < 0.4:
            angle += rng.normal(0, 0.35)
        return color, things, window(color.shape, size, scale, angle, rng, at)

    def _background(self, size: Array, rng: Rng) -> Array:
        path = self._backgrounds[int(rng.integers(len(self._backgrounds)))]
        color = loaded(path, 4 * self._recipe.pixels)
        scale = fitting_scale(color.shape, self._recipe.pixels) * math.exp(rng.uniform(-0.1, 1.1))
        return warped(color, window(color.shape, size, scale, 0, rng, None), size)

    def _pasted_on(self, ground: Array, size: Array, rng: Rng) -> Marked:
        """So that the thing itself, and not the kind of photo that it is in, gives the answer."""
        color, things, transform = self._placed(size, rng)
        shown = [
            (thing, row)
            for thing in things
            if thing.rings and (row := self._row(thing, color.shape, transform, size))
        ]
        cover = np.zeros(ground.shape[:2], np.uint8)
        for thing, _ in shown:
            cover |= _drawn(thing, color.shape, transform, size)
        alpha = cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 1)
        pasted = cv2.blendLinear(warped(color, transform, size), ground, alpha, 1 - alpha)
        return pasted, [row for _, row in shown]

    def _row(
        self, thing: Shape, shape: tuple[int, ...], transform: Array, size: Array
    ) -> list[float] | None:
        points = np.concatenate(thing.rings) if thing.rings else thing.box.reshape(2, 2)
        moved = (points * shape[1::-1]) @ transform[:, :2].T + transform[:, 2]
        whole = np.array([moved.min(axis=0), moved.max(axis=0)])
        box = np.clip(whole, 0, size)
        if thing.rings and (box != whole).any() and np.ptp(box, axis=0).all():
            x, y, width, height = cv2.boundingRect(_drawn(thing, shape, transform, size))
            box = np.array([[x, y], [x + width, y + height]])
        shown = np.ptp(box, axis=0)
        least = min(_LEAST_SHOWN * np.ptp(whole, axis=0).prod(), 0.05 * self.side**2)
        if shown.min() < 3 or shown.prod() < least:
            return None
        return [self._classes.index(thing.label), *box.ravel()]


def _oval(thing: Shape) -> Shape:
    turn = np.linspace(0, math.tau, 16, endpoint=False)
    circle = np.c_[np.cos(turn), np.sin(turn)]
    ring = thing.box[:2] + (thing.box[2:] - thing.box[:2]) * (circle + 1) / 2
    return thing if thing.rings else Shape(thing.label, thing.box, (ring,))


def _drawn(thing: Shape, shape: tuple[int, ...], transform: Array, size: Array) -> Array:
    rings = [(ring * shape[1::-1]) @ transform[:, :2].T + transform[:, 2] for ring in thing.rings]
    blank = np.zeros(size[::-1], np.uint8)
    return np.asarray(cv2.fillPoly(blank, [ring.astype(np.int32) for ring in rings], (1,)))


def box_lessons(sampler: BoxSampler, classes: int) -> Lessons:
    def batch(step: int, rng: Rng) -> Batch:
        return box_batch([sampler.draw(rng) for _ in range(BATCH)])

    return Lessons(batch, BoxLoss(classes))


def box_batch(marked: Sequence[Marked]) -> Batch:
    rows = [[index, *row] for index, (_, found) in enumerate(marked) for row in found]
    table = torch.tensor(rows, dtype=torch.float32).reshape(-1, 6)
    near, far = table[:, 2:4] / len(marked[0][0]), table[:, 4:] / len(marked[0][0])
    return {
        "pictures": as_pictures([color for color, _ in marked]),
        "batch_idx": table[:, 0],
        "cls": table[:, 1],
        "bboxes": torch.cat([(near + far) / 2, far - near], 1),
    }


class BoxLoss:
    """YOLOv8's, for any network with its kind of output."""

    def __init__(self, classes: int) -> None:
        head = SimpleNamespace(stride=torch.tensor(STRIDES), nc=classes, reg_max=BINS)
        self._loss = v8DetectionLoss(
            SimpleNamespace(
                model=[head],
                args=SimpleNamespace(box=5.0, cls=1.0, dfl=1.0),
                parameters=lambda: iter([torch.empty(0, device=best_device())]),
            )
        )

    def __call__(self, output: Any, batch: Batch) -> dict[str, Tensor]:
        sides, logits = (torch.cat([x.flatten(2) for x in output[k::2]], 2).float() for k in (0, 1))
        predicted = {"boxes": sides, "scores": logits, "feats": [x.float() for x in output[1::2]]}
        _, losses, _ = self._loss.get_assigned_targets_and_loss(predicted, batch)
        return dict(zip(("box", "class", "sides"), losses, strict=True))
