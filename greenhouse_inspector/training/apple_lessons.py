"""Batches for the apple segmenter: squares around one fruit, with Cutout, Mixup and CutMix."""

import math
from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np
import torch

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.apple.fruit import CLASSES, MARGIN, SIDES
from greenhouse_inspector.training import apple_labels, orchard_renders
from greenhouse_inspector.training.apple_labels import Cut
from greenhouse_inspector.training.jobs import Job
from greenhouse_inspector.training.lighting import Rng
from greenhouse_inspector.training.loop import Batch, Lessons
from greenhouse_inspector.training.region_lessons import region_batch, region_losses
from greenhouse_inspector.training.windows import jittered, warped
from greenhouse_inspector.vision.sentences import SentenceEncoder

# For each of SIDES: the batch, and the shares of close-ups, fruit on trees and renders.
_MIXES = ((24, (0.25, 0.5, 0.25)), (12, (0.75, 0.2, 0.05)))


def fruit_lessons(job: Job, edge_weight: float) -> Lessons:
    close = [one for one in job.pictures if apple_labels.is_close_up(one)]
    views = (view.load() for view in orchard_renders.fruit_views(job.work, job.scenes))
    rendered = [
        apple_labels.around(color, regions)
        for color, owners in views
        for _, regions in orchard_renders.fruit_in(owners)
        if np.count_nonzero(regions) > 350
    ]
    on_trees = apple_labels.on_trees([one for one in job.pictures if one not in close], job.work)
    sampler = FruitSampler(
        [cut for cuts, _ in apple_labels.close_ups(close, job.work) for cut in cuts],
        on_trees,
        rendered,
    )
    notes = sorted({"", *(one.note for one in job.pictures)})
    texts = (
        dict(zip(notes, SentenceEncoder(job.text_model)(notes), strict=True)) if notes[1:] else {}
    )

    def batch(step: int, rng: Rng) -> Batch:
        side, (count, shares) = SIDES[step % 2], _MIXES[step % 2]
        cuts = [sampler.draw(side, shares, rng, plain=bool(texts)) for _ in range(count)]
        drawn = region_batch([cut[:2] for cut in cuts], len(CLASSES))
        if texts:  # two pictures' notes cannot be mixed as their pixels can
            return drawn | {"text": torch.from_numpy(np.stack([texts[cut.note] for cut in cuts]))}
        return mixed(drawn, rng)

    inputs = ("pictures", "text") if texts else ("pictures",)
    return Lessons(batch, partial(region_losses, edge_weight=edge_weight), inputs)


class FruitSampler:
    """Close-ups are all of rot, and fruit on trees all sound. Swapping their defects and their
    surroundings keeps the network from telling the two by the kind of photo."""

    def __init__(
        self, close: Sequence[Cut], on_trees: Sequence[Cut], rendered: Sequence[Cut]
    ) -> None:
        self._pools = close, on_trees, rendered

    def draw(self, side: int, shares: Sequence[float], rng: Rng, plain: bool = False) -> Cut:
        weights = np.multiply(shares, [bool(pool) for pool in self._pools])
        kind = rng.choice(len(weights), p=weights / weights.sum())
        color, regions, note = self._square(
            kind, side, rng, upright=kind > 0 and rng.random() < 0.6
        )
        swap = 1.0 if plain or not all(self._pools[:2]) else rng.random()
        if kind > 0 and swap < 0.15:
            other = self._square(0, side, rng)
            rot = (other.regions == 2) & (regions > 0)
            color, regions = _laid(other.color, rot, color), np.where(rot, 2, regions)
        elif kind < 2 and swap < 0.3:
            color = _laid(color, regions > 0, self._surroundings(1 - kind, side, rng))
        if kind == 0 and side == SIDES[0] and rng.random() < 0.6:  # as if from further off
            small = int(rng.integers(40, side))
            color = cv2.resize(
                cv2.resize(color, (small, small), interpolation=cv2.INTER_AREA), (side, side)
            )
        return Cut(jittered(color, rng), regions.astype(np.uint8), note)

    def _square(self, kind: int, side: int, rng: Rng, upright: bool = False) -> Cut:
        color, regions, note = self._pools[kind][int(rng.integers(len(self._pools[kind])))]
        x, y, width, height = cv2.boundingRect(np.uint8(regions > 0))
        size = MARGIN * max(width, height, 1) * rng.lognormal(0, 0.08)
        centre = np.array([x + width / 2, y + height / 2]) + rng.normal(0, 0.035 * size, 2)
        angle = 0 if upright else rng.uniform(0, math.tau)
        cos, sin = math.cos(angle), math.sin(angle)
        linear = np.array([[cos, -sin], [sin, cos]]) * side / size * [rng.choice([-1, 1]), 1]
        transform, shape = np.c_[linear, side / 2 - linear @ centre], np.array([side, side])
        color = cv2.blur(color, (2, 2), anchor=(0, 0)) if size > 3 * side else color
        # Each class is warped as a share, so that a small fruit's rim is not a staircase.
        shares = warped(
            np.dstack([regions > 0, regions == 2, regions * 0]).astype(np.uint8) * 255,
            transform,
            shape,
        )
        return Cut(warped(color, transform, shape), (shares[..., :2] > 127).sum(axis=2), note)

    def _surroundings(self, kind: int, side: int, rng: Rng) -> Array:
        color, regions, _ = self._square(kind, side, rng)
        corner = color[: side // 4, : side // 4]
        if kind == 0:
            return np.asarray(cv2.resize(corner, (side, side)))
        hole = cv2.dilate(np.uint8(regions > 0), np.ones((5, 5), np.uint8)) > 0
        leaves = cv2.copyMakeBorder(
            corner, 0, side - side // 4, 0, side - side // 4, cv2.BORDER_REFLECT
        )
        return _laid(leaves, hole, color)


def _laid(front: Array, mask: Array, back: Array) -> Array:
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.8)
    return np.asarray(cv2.blendLinear(front, back, alpha, 1 - alpha))


def mixed(batch: Batch, rng: Rng, chance: float = 0.08) -> Batch:
    """Each of Cutout, Mixup and CutMix is done to a picture with this chance."""
    pictures, targets = batch["pictures"].clone(), batch["targets"].clone()
    side = pictures.shape[-1]
    for index in range(len(pictures)):
        kind, other = int(rng.random() / chance), int(rng.integers(len(pictures)))
        (top, left), (rows, columns) = (
            rng.integers(0, 0.7 * side, 2),
            rng.integers(side // 6, side // 2, 2),
        )
        patch = (slice(None), slice(top, top + rows), slice(left, left + columns))
        share = float(rng.beta(0.3, 0.3))
        for ours, given in ((pictures, batch["pictures"]), (targets, batch["targets"])):
            if kind == 0:  # what is blacked out could be anything, so it has no label
                ours[index][patch] = 0
            elif kind == 1:
                ours[index] = share * given[index] + (1 - share) * given[other]
            elif kind == 2:
                ours[index][patch] = given[other][patch]
    return {"pictures": pictures, "targets": targets}
