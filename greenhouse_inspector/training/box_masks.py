"""Model-labelled masks for things that people marked only with a box."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.training.loop import best_device, has_half

SAM = "facebook/sam-vit-base"
SAM_SIDE = 1024


@cache
def _sam() -> tuple[Any, Any]:
    from transformers import SamModel, SamProcessor

    return SamModel.from_pretrained(SAM), SamProcessor.from_pretrained(SAM)


def masks_from_boxes(color: Array, boxes: list[Array]) -> list[Array]:
    """The boxes are shares of the picture."""
    pixels = np.array(boxes) * np.tile(color.shape[1::-1], 2)
    return [solid(mask) for mask in prompted_masks(color, pixels)]


def prompted_masks(color: Array, boxes: Array, points: Array | None = None) -> list[Array]:
    """For each box in pixels, and each one's points on the thing itself if they are given."""
    model, processor = _sam()
    more = {} if points is None else {"input_points": [points.tolist()]}
    rgb = color[..., ::-1].copy()
    given = processor(rgb, input_boxes=[boxes.tolist()], return_tensors="pt", **more)
    device = best_device()
    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16, enabled=has_half(device)):
        inputs = {
            name: part.float().to(device) for name, part in given.items() if "size" not in name
        }
        logits = model.to(device)(**inputs, multimask_output=False).pred_masks.float().cpu()
    masks = processor.post_process_masks(
        logits, given["original_sizes"], given["reshaped_input_sizes"]
    )
    return [mask[0].numpy() for mask in masks[0]]


def solid(mask: Array) -> Array:
    """SAM leaves specks around frilly heads, and holes in their shadows."""
    outlines, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    largest = sorted(outlines, key=cv2.contourArea)[-1:]
    return np.asarray(
        cv2.drawContours(np.zeros(mask.shape, np.uint8), largest, -1, (1,), cv2.FILLED), bool
    )
