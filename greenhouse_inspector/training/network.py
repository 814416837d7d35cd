"""Ultralytics' YOLOv8n-seg and its loss."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from scipy.ndimage import find_objects
from torch.nn import functional

from greenhouse_inspector.training.examples import Example
from greenhouse_inspector.training.offline import tasks, v8DetectionLoss

_SMALLEST_PLANT = 12  # pixels
_MASKS_A_PICTURE = 40
_MASK_GAIN = 10.0


def build_network() -> Any:
    network = tasks.SegmentationModel("yolov8n-seg.yaml", nc=1, verbose=False)
    network.names = {0: "lettuce"}
    network.args = SimpleNamespace(box=7.5, cls=1.0, dfl=1.5)
    return network


def as_batch(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    rows = []
    for index, (_, owners) in enumerate(examples):
        areas = np.bincount(owners.ravel())
        for number, box in enumerate(find_objects(owners), 1):
            if areas[number] >= _SMALLEST_PLANT:
                y, x = box
                place = (
                    (x.start + x.stop) / 2,
                    (y.start + y.stop) / 2,
                    x.stop - x.start,
                    y.stop - y.start,
                )
                rows.append([index, number, *np.divide(place, len(owners))])
    table = torch.tensor(rows, dtype=torch.float32).reshape(-1, 6)
    pictures = torch.from_numpy(np.stack([example.color[..., ::-1] for example in examples]))
    return {
        "img": pictures.permute(0, 3, 1, 2) / 255,
        "owners": torch.from_numpy(np.stack([e.owners for e in examples]).astype(np.int16)),
        "batch_idx": table[:, 0],
        "numbers": table[:, 1].short(),
        "cls": table[:, :1] * 0,
        "bboxes": table[:, 2:],
    }


class SegmentationLoss:
    """The stock box loss, with masks scored on a sample of anchors against sub-cell coverage."""

    def __init__(self, network: Any) -> None:
        self._boxes = v8DetectionLoss(network)

    def __call__(
        self, output: dict[str, Any], batch: dict[str, torch.Tensor]
    ) -> dict[str, torch.Tensor]:
        output = {name: part if name == "feats" else part.float() for name, part in output.items()}
        (matched, plant, boxes, _, _), box_losses, _ = self._boxes.get_assigned_targets_and_loss(
            output, batch
        )
        cells = torch.arange(output["proto"].shape[-1], device=boxes.device) * 4 + 2
        losses = []
        for i, prototypes in enumerate(output["proto"].unbind()):
            anchors = matched[i].nonzero()[:, 0]
            anchors = anchors[torch.randperm(len(anchors))[:_MASKS_A_PICTURE]]
            if not len(anchors):
                continue
            numbers = batch["numbers"][batch["batch_idx"] == i][plant[i, anchors]]
            owned = (batch["owners"][i] == numbers[:, None, None]).view(torch.uint8)
            strips = sum(owned[:, k::4] for k in range(4))
            coverage = sum(strips[:, :, k::4] for k in range(4)) / 16  # type: ignore[index]
            logits = torch.einsum(
                "cn,chw->nhw", output["mask_coefficient"][i][:, anchors], prototypes
            )
            # The margin teaches the mask to end by itself, so that a tight box need not cut it.
            x0, y0, x1, y1 = boxes[i, anchors].T[:, :, None]
            inside = ((cells > y0 - 6) & (cells < y1 + 6))[:, :, None] & (
                (cells > x0 - 6) & (cells < x1 + 6)
            )[:, None]
            errors = functional.binary_cross_entropy_with_logits(
                logits, torch.as_tensor(coverage), reduction="none"
            )
            losses.append((errors * inside).sum((1, 2)) / inside.sum((1, 2)))
        mask_loss = torch.cat(losses).mean() * _MASK_GAIN if losses else boxes.new_zeros(())
        return dict(zip(("box", "class", "sides", "mask"), (*box_losses, mask_loss), strict=True))
