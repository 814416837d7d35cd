"""YOLOv8 segmentation on ONNX Runtime: letterboxing, box decoding and masks.

The exported graph takes a BGR uint8 picture, and returns for each stride the raw head output as
(rows, columns, channels), then the prototypes. Boxes are decoded here, for the few cells that
score, so that the graph has nothing in it that quantisation would hurt.
"""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import read_card
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.vision.session import Session

PAD_GREY = 114
INPUT_PIXELS = 640 * 400
STRIDES = (8, 16, 32)
_BINS = 16
_PROTOTYPE_STRIDE = 4
_BOX_OVERLAP = 0.6
_MOST_INSTANCES = 300
_SHARED_MASK = 0.6


def fitting_scale(shape: tuple[int, ...], pixels: int = INPUT_PIXELS) -> float:
    """Every picture gets the same pixel budget, whatever its shape."""
    return math.sqrt(pixels / (shape[0] * shape[1]))


def letterbox(color: Array, pixels: int = INPUT_PIXELS) -> tuple[Array, Array]:
    """The network's input, padded at the bottom and right, and its x and y scale."""
    full = np.array(color.shape[1::-1])
    width, height = (
        np.maximum(np.rint(full * fitting_scale(color.shape, pixels)), 1).astype(int).tolist()
    )
    # Exact halving is OpenCV's fast way to average pixels.
    while color.shape[1] >= 2 * width and color.shape[0] >= 2 * height:
        color = cv2.resize(color, (color.shape[1] // 2, color.shape[0] // 2))
    small = cv2.resize(color, (width, height))
    padding = 0, -height % STRIDES[-1], 0, -width % STRIDES[-1]
    padded = cv2.copyMakeBorder(small, *padding, cv2.BORDER_CONSTANT, value=(PAD_GREY,) * 3)
    return padded[None], np.array([width, height]) / full


class Segmenter:
    def __init__(self, folder: Path, crop: str, threads: int = 0, quantised: bool = True) -> None:
        self.card = read_card(folder, crop)
        self.session = Session(folder, self.card, threads, quantised)

    def __call__(self, color: Array, min_score: float) -> list[Instance]:
        """Instances, best first."""
        tensor, scale = letterbox(color, self.card.input_pixels or INPUT_PIXELS)
        outputs = [output[0] for output in self.session.run(tensor)]
        return decode(outputs, self.card.classes, scale, color.shape, min_score)


def decode(
    outputs: Sequence[Array],
    classes: Sequence[str],
    scale: Array,
    shape: tuple[int, ...],
    min_score: float,
) -> list[Instance]:
    *heads, prototypes = outputs
    boxes, scores, labels, coefficients = _candidates(heads, len(classes), min_score)
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).tolist()
    kept = cv2.dnn.NMSBoxes(sized, scores.tolist(), min_score, _BOX_OVERLAP)[:_MOST_INSTANCES]
    taken = np.zeros(shape[:2], bool)
    instances = []
    for i in kept:
        found = _instance(
            classes[labels[i]], scores[i], boxes[i], coefficients[i], prototypes, scale, shape
        )
        # Box overlap misses a part of a plant found again inside the whole.
        if found and np.count_nonzero(
            taken[found.window] & found.mask
        ) < _SHARED_MASK * np.count_nonzero(found.mask):
            taken[found.window] |= found.mask
            instances.append(found)
    return instances


def _candidates(
    heads: Sequence[Array], classes: int, min_score: float
) -> tuple[Array, Array, Array, Array]:
    floor = math.log(min_score / (1 - min_score))
    levels = []
    for stride, (sides, logits, coefficients) in zip(
        STRIDES, zip(*[iter(heads)] * 3, strict=True), strict=True
    ):
        cells = np.nonzero(logits.max(axis=2) > floor)
        spread = sides[cells].reshape(-1, 4, _BINS)
        weights = np.exp(spread - spread.max(axis=2, keepdims=True))
        reach = weights @ np.arange(_BINS) / weights.sum(axis=2)
        centre = np.stack(cells[::-1], axis=1) + 0.5
        boxes = np.hstack([centre - reach[:, :2], centre + reach[:, 2:]]) * stride
        levels.append((boxes, logits[cells].reshape(-1, classes), coefficients[cells]))
    boxes, logits, coefficients = (np.concatenate(part) for part in zip(*levels, strict=True))
    return boxes, 1 / (1 + np.exp(-logits.max(axis=1))), logits.argmax(axis=1), coefficients


def _instance(
    label: str,
    score: float,
    box: Array,
    coefficients: Array,
    prototypes: Array,
    scale: Array,
    shape: tuple[int, ...],
) -> Instance | None:
    """Only the prototypes under the box are combined and enlarged."""
    sx, sy = (scale / _PROTOTYPE_STRIDE).tolist()
    left, top, right, bottom = ((box + np.array([-1, -1, 1, 1])) / _PROTOTYPE_STRIDE).tolist()
    x0, y0 = max(round(left / sx), 0), max(round(top / sy), 0)
    x1, y1 = min(round(right / sx), shape[1]), min(round(bottom / sy), shape[0])
    if x1 <= x0 or y1 <= y0:
        return None
    column, row = max(int(left) - 1, 0), max(int(top) - 1, 0)
    logits = prototypes[row : int(bottom) + 2, column : int(right) + 2] @ coefficients
    to_cells = np.array(
        [[sx, 0, (x0 + 0.5) * sx - 0.5 - column], [0, sy, (y0 + 0.5) * sy - 0.5 - row]]
    )
    enlarged = cv2.warpAffine(
        logits,
        to_cells,
        (x1 - x0, y1 - y0),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return trimmed(label, float(score), x0, y0, enlarged > 0)


def trimmed(label: str, score: float, left: int, top: int, mask: Array) -> Instance | None:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = left + x, top + y, left + x + width, top + y + height
    return Instance(label, score, box, mask[y : y + height, x : x + width]) if width else None
