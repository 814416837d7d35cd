"""The pests crop's speed, and whether small lesions survive a 20-megapixel picture."""

from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.detectors import against_yolo
from benchmarks.measuring import DATA, Row, photos, row
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.crops.pests.crop import ENLARGED, Pests, PestSettings
from greenhouse_inspector.training.sets.reading import read_set
from greenhouse_inspector.vision.detection import shared_areas
from greenhouse_inspector.vision.yolo import fitting_scale

_SIDE = 384


def run() -> Iterator[Row]:
    crop, sick = Pests(), photos("strawberry-disease/images/val")[::10]
    healthy = [c for c in photos("strawberry-ripeness/images/val") if c.shape == (360, 640, 3)]
    sheet = np.vstack(
        [np.hstack([healthy[(9 * y + x) % len(healthy)] for x in range(9)]) for y in range(11)]
    )
    sheet, finest = np.ascontiguousarray(sheet[:3648, :5472]), crop.settings.finest_scale
    groups = {
        "384x384": (sick, ENLARGED * fitting_scale(sick[0].shape, crop.recipes[0].pixels)),
        "1280x720": ([cv2.resize(color, (1280, 720)) for color in healthy[:6]], finest),
        "20 megapixels": ([sheet], finest),
    }
    yield from against_yolo(crop, groups)
    yield row(
        "false alarms in 20 megapixels of healthy plants",
        len(crop.observe(Capture(sheet))),
        "alarms",
    )

    boxes, labels = [], []
    held_out = read_set(DATA / "strawberry-disease", crop.recipes[0]).held_out[::4]
    for index, one in enumerate(held_out):
        x, y = 130 + index % 7 * 777, 90 + index // 7 * 713
        sheet[y : y + _SIDE, x : x + _SIDE] = read_picture(one.picture)
        boxes += [shape.box * _SIDE + (x, y, x, y) for shape in one.shapes]
        labels += [shape.label for shape in one.shapes]

    def recall(finder: Pests) -> float:
        found, truth = finder.marks(sheet, "boxes"), np.array(boxes)
        shared = shared_areas(truth, np.array([one.box for one in found]).reshape(-1, 4))
        union = (
            np.prod(truth[:, 2:] - truth[:, :2], axis=1)[:, None]
            + [one.mask.size for one in found]
            - shared
        )
        same = np.array(labels)[:, None] == np.array([one.label for one in found], str)
        return 100 * float(((shared > 0.5 * union) & same).any(axis=1).mean())

    yield row(f"recall of {len(boxes)} lesions set into that picture, in tiles", recall(crop), "%")
    yield row("the same, without tiles", recall(Pests(PestSettings(finest_scale=0))), "%")
