"""A class for each pixel, from a segmenter's model folder."""

from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import read_card
from greenhouse_inspector.vision.session import Session
from greenhouse_inspector.vision.yolo import INPUT_PIXELS, STRIDES, fitting_scale, resized


def network_input(color: Array, pixels: int) -> Array:
    """Stretched a little, to whole cells of the coarsest stride."""
    cells = np.array(color.shape[1::-1]) * fitting_scale(color.shape, pixels) / STRIDES[-1]
    width, height = (STRIDES[-1] * np.maximum(np.rint(cells), 1).astype(int)).tolist()
    return resized(color, width, height)


class RegionFinder:
    def __init__(self, folder: Path, crop: str, threads: int = 0) -> None:
        self.card = read_card(folder, crop, "regions")
        self.session = Session(folder, self.card, threads)

    def __call__(self, color: Array) -> Array:
        """Coarse logits over the whole picture: the background's, then those of each class."""
        tensor = network_input(color, self.card.input_pixels or INPUT_PIXELS)
        return np.asarray(self.session.run(tensor[None])[0][0])

    def lead(self, logits: Array, names: Collection[str], shape: tuple[int, ...]) -> Array:
        """At full size, how far the best of `names` is ahead of every other class."""
        planes = list(zip((None, *self.card.classes), cv2.split(logits), strict=True))
        ours, others = (
            np.max([plane for name, plane in planes if (name in names) == wanted], axis=0)
            for wanted in (True, False)
        )
        return np.asarray(cv2.resize(ours - others, shape[1::-1]))
