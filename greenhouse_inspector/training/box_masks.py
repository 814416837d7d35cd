"""Model-labelled masks for plants that people marked only with a box."""

from functools import cache
from typing import Any

import cv2
import numpy as np
import torch

from greenhouse_inspector.core.arrays import Array

SAM = "facebook/sam-vit-base"


@cache
def _sam() -> tuple[Any, Any]:
    from transformers import SamModel, SamProcessor

    return SamModel.from_pretrained(SAM), SamProcessor.from_pretrained(SAM)


def masks_from_boxes(color: Array, boxes: list[Array]) -> list[Array]:
    model, processor = _sam()
    pixels = np.array(boxes) * np.tile(color.shape[1::-1], 2)
    given = processor(color[..., ::-1].copy(), input_boxes=[pixels.tolist()], return_tensors="pt")
    with torch.no_grad(), torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        logits = model(**given, multimask_output=False).pred_masks.float()
    masks = processor.post_process_masks(
        logits, given["original_sizes"], given["reshaped_input_sizes"]
    )
    return [_solid(mask[0].numpy()) for mask in masks[0]]


def _solid(mask: Array) -> Array:
    """SAM leaves specks around frilly heads, and holes in their shadows."""
    outlines, _ = cv2.findContours(
        mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    largest = sorted(outlines, key=cv2.contourArea)[-1:]
    return np.asarray(
        cv2.drawContours(np.zeros(mask.shape, np.uint8), largest, -1, (1,), cv2.FILLED), bool
    )
