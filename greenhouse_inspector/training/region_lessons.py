"""Batches and losses for segmenters."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.lighting import Rng
from greenhouse_inspector.training.loop import Batch, Lessons, as_pictures
from greenhouse_inspector.training.sets.labelled import UNLABELLED, Labelled, Pool, picture_size
from greenhouse_inspector.training.windows import jittered, loaded, warped, window
from greenhouse_inspector.vision.yolo import fitting_scale

_BATCH = 8
_SIZES = ((256, 256), (160, 384))  # the tall one shows what lies above and below

Painted = tuple[Array, Array]  # a picture, and a class number for each pixel


class RegionSampler:
    def __init__(self, pools: Sequence[Pool], classes: Sequence[str], recipe: Recipe) -> None:
        self._pools, self._classes, self._recipe = [p.pictures for p in pools], classes, recipe
        weights = np.array([pool.weight for pool in pools])
        self._shares = weights / weights.sum()
        self._painted = lru_cache(maxsize=2500)(self._paint)

    def draw(self, size: Array, rng: Rng) -> Painted:
        pool = self._pools[rng.choice(len(self._pools), p=self._shares)]
        color, regions = self._painted(pool[int(rng.integers(len(pool)))])
        scale = fitting_scale(color.shape, self._recipe.pixels) * rng.lognormal(0.05, 0.2)
        angle = rng.normal(0, 0.06) + (0 if self._recipe.upright else rng.integers(4) * math.pi / 2)
        transform = window(color.shape, size, scale, angle, rng, None)
        return jittered(warped(color, transform, size), rng), warped(
            regions, transform, size, UNLABELLED
        )

    def _paint(self, one: Labelled) -> Painted:
        color = loaded(one.picture, self._recipe.pixels)
        regions = one.regions(self._classes, picture_size(one.picture)[::-1])
        return color, cv2.resize(regions, color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def region_lessons(sampler: RegionSampler, classes: int, edge_weight: float) -> Lessons:
    def batch(step: int, rng: Rng) -> Batch:
        size = np.array(_SIZES[step % len(_SIZES)])
        return region_batch([sampler.draw(size, rng) for _ in range(_BATCH)], classes)

    return Lessons(batch, partial(region_losses, edge_weight=edge_weight))


def region_batch(painted: Sequence[Painted], classes: int) -> Batch:
    """Targets are each class's share of a pixel. An unlabelled pixel has none of any."""
    numbers = torch.from_numpy(np.stack([regions for _, regions in painted]))
    return {
        "pictures": as_pictures([color for color, _ in painted]),
        "targets": (numbers[:, None] == torch.arange(classes + 1)[:, None, None]).float(),
    }


def region_losses(output: Any, batch: Batch, edge_weight: float = 0.0) -> dict[str, Tensor]:
    targets = batch["targets"]
    logits = functional.interpolate(
        output[0].float().contiguous(), targets.shape[2:], mode="bilinear"
    )
    logs, labelled = logits.log_softmax(1), targets.sum(1, keepdim=True)
    shares = logs.exp() * labelled
    # Cross-entropy alone neglects a class that covers few pixels.
    overlap = (2 * (shares * targets).sum((0, 2, 3)) + 1) / ((shares + targets).sum((0, 2, 3)) + 1)
    losses = {
        "entropy": -(targets * logs).sum() / labelled.sum().clamp(min=1),
        "overlap": (1 - overlap[1:].mean()) / 2,
    }
    return losses | ({"edge": edge_weight * edge_loss(shares, targets)} if edge_weight else {})


def edge_loss(shares: Tensor, targets: Tensor) -> Tensor:
    """The mean absolute error of the pixels that touch another class."""
    edges = torch.zeros_like(targets[:, :1], dtype=torch.bool)
    down, across = (targets.diff(dim=axis).abs().sum(1, keepdim=True) > 0 for axis in (2, 3))
    edges[:, :, 1:] |= down
    edges[:, :, :-1] |= down
    edges[..., 1:] |= across
    edges[..., :-1] |= across
    return ((shares - targets).abs() * edges).sum() / (2 * edges.sum()).clamp(min=1)
