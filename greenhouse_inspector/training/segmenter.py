"""Trains the lettuce segmenter."""

from pathlib import Path
from typing import Any

import torch

from greenhouse_inspector.training.lighting import Rng
from greenhouse_inspector.training.loop import Batch, Lessons, best_device, fit
from greenhouse_inspector.training.network import SegmentationLoss, as_batch, build_network
from greenhouse_inspector.training.samples import Sampler

# Crop size, batch, and whether it is of close-ups. Small crops are cheap; large ones teach context.
_SHAPES = [(256, 14, False), (256, 14, False), (416, 5, False), (256, 14, False), (448, 5, True)]


def train(sampler: Sampler, steps: int, checkpoint: Path) -> Any:
    def batch(step: int, rng: Rng) -> Batch:
        size, count, close = _SHAPES[step % len(_SHAPES)]
        return as_batch([sampler.draw(size, rng, close) for _ in range(count)])

    torch.manual_seed(0)
    network = build_network().to(best_device())
    return fit(network, Lessons(batch, SegmentationLoss(network), ("img",)), steps, checkpoint)
