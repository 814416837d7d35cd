"""COCO average precision of a segmenter on labelled pictures."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.training.labels import Labelled

LOWEST_SCORE = 0.02


def average_precision(
    pictures: Sequence[Labelled], find: Callable[[Array], Sequence[Instance]]
) -> dict[str, Any]:
    """Of masks at the pictures' full size, or of boxes where any label is only a box."""
    kind = "bbox" if any(picture.boxes for picture in pictures) else "segm"
    images, truth, found = [], [], []
    for number, picture in enumerate(pictures):
        color = read_picture(picture.picture)
        images.append({"id": number, "height": color.shape[0], "width": color.shape[1]})
        truth += [_outline(mask, number) for mask in picture.polygon_masks(color.shape)]
        for box in picture.boxes:
            x0, y0, x1, y1 = (box * np.tile(color.shape[1::-1], 2)).tolist()
            truth.append({"image_id": number, "bbox": [x0, y0, x1 - x0, y1 - y0], "area": 1.0})
        for instance in find(color):
            mask = np.zeros(color.shape[:2], bool, order="F")
            mask[instance.window] = instance.mask
            found.append(_outline(mask, number) | {"score": instance.score})
    with redirect_stdout(io.StringIO()):
        judge = COCOeval(_dataset(images, truth), _dataset(images, found), kind)
        judge.evaluate()
        judge.accumulate()
        judge.summarize()
    scored = "masks" if kind == "segm" else "boxes"
    return {"pictures": len(images), "plants": len(truth), "scored": scored} | {
        "map50": round(float(judge.stats[1]), 3),
        "map50_95": round(float(judge.stats[0]), 3),
    }


def _outline(mask: Array, image: int) -> dict[str, Any]:
    runs = coco_mask.encode(np.asfortranarray(mask).view(np.uint8))
    return {
        "image_id": image,
        "segmentation": runs,
        "bbox": coco_mask.toBbox(runs).tolist(),
        "area": float(coco_mask.area(runs)),
    }


def _dataset(images: list[dict[str, int]], things: list[dict[str, Any]]) -> COCO:
    dataset = COCO()
    numbered = [
        thing | {"id": i, "category_id": 1, "iscrowd": 0} for i, thing in enumerate(things, 1)
    ]
    dataset.dataset = {"images": images, "annotations": numbered, "categories": [{"id": 1}]}
    dataset.createIndex()
    return dataset
