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
BINS = 16
_PROTOTYPE_STRIDE = 4
_BOX_OVERLAP = 0.6
_MOST_INSTANCES = 300
_SHARED_MASK = 0.6


def fitting_scale(shape: tuple[int, ...], pixels: int = INPUT_PIXELS) -> float:
    """Every picture gets the same pixel budget, whatever its shape."""
    return math.sqrt(pixels / (shape[0] * shape[1]))


def letterbox(color: Array, pixels: int = INPUT_PIXELS) -> tuple[Array, Array]:
    """The network's input, padded at the bottom and right, and its x and y scale."""
    small, scale = scaled(color, fitting_scale(color.shape, pixels))
    return padded(small), scale


def scaled(color: Array, scale: float) -> tuple[Array, Array]:
    """With the x and y scale that whole pixels allowed."""
    full = np.array(color.shape[1::-1])
    size = np.maximum(np.rint(full * scale), 1).astype(int)
    return resized(color, *size.tolist()), size / full


def resized(color: Array, width: int, height: int) -> Array:
    # Exact halving is OpenCV's fast way to average pixels.
    while color.shape[1] >= 2 * width and color.shape[0] >= 2 * height:
        color = cv2.resize(color, (color.shape[1] // 2, color.shape[0] // 2))
    return np.asarray(cv2.resize(color, (width, height)))


def padded(color: Array, side: int | None = None) -> Array:
    """A batch of one, filled out to a square of `side` or to whole cells."""
    below, beside = (-length % (side or STRIDES[-1]) for length in color.shape[:2])
    grey = (PAD_GREY,) * 3
    return np.asarray(
        cv2.copyMakeBorder(color, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=grey)[None]
    )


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
    boxes, scores, labels, coefficients = candidates(
        list(zip(*[iter(heads)] * 3, strict=True)), min_score
    )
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


def candidates(levels: Sequence[Sequence[Array]], min_score: float) -> list[Array]:
    """Boxes, scores and classes of the cells that score, then whatever else each level holds."""
    floor = math.log(min_score / (1 - min_score))
    found = []
    for stride, (sides, logits, *more) in zip(STRIDES, levels, strict=True):
        cells = np.nonzero(logits.max(axis=2) > floor)
        spread = sides[cells].reshape(-1, 4, BINS)
        weights = np.exp(spread - spread.max(axis=2, keepdims=True))
        reach = weights @ np.arange(BINS) / weights.sum(axis=2)
        centre = np.stack(cells[::-1], axis=1) + 0.5
        boxes = np.hstack([centre - reach[:, :2], centre + reach[:, 2:]]) * stride
        found.append((boxes, logits[cells], *(part[cells] for part in more)))
    boxes, logits, *more = (np.concatenate(part) for part in zip(*found, strict=True))
    return [boxes, 1 / (1 + np.exp(-logits.max(axis=1))), logits.argmax(axis=1), *more]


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
