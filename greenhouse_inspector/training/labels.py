"""Pictures with YOLO text labels: polygons, boxes or both."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.pictures import pictures_in


@dataclass(frozen=True)
class Labelled:
    """Coordinates are shares of the picture's width and height."""

    picture: Path
    polygons: list[Array]
    boxes: list[Array]  # x0, y0, x1, y1

    def polygon_masks(self, shape: tuple[int, ...]) -> list[Array]:
        corners = [np.round(polygon * shape[1::-1]).astype(np.int32) for polygon in self.polygons]
        return [cv2.fillPoly(np.zeros(shape[:2], np.uint8), [c], (1,)) > 0 for c in corners]


def read_split(folder: Path) -> tuple[list[Labelled], list[Labelled]]:
    """Training and held-out pictures: `val` folders, or else the last third by name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    labelled = [
        _read(p, labels) for p in pictures_in(folder) if (labels := _label_file(p)).is_file()
    ]
    if not labelled:
        raise InputError(f"{folder}: no picture has a .txt label file beside it or under labels/")
    held = [
        {"val", "valid", "test"} & set(one.picture.relative_to(folder).parts) for one in labelled
    ]
    if any(held):
        pairs = list(zip(labelled, held, strict=True))
        return [one for one, out in pairs if not out], [one for one, out in pairs if out]
    # A run of neighbours, since consecutive frames often show the same plants.
    cut = len(labelled) - len(labelled) // 3
    return labelled[:cut], labelled[cut:]


def read_extra(folder: Path, labels: Path) -> list[Labelled]:
    """Pictures in `folder` whose labels are kept apart, as labels/<picture's folder>/<name>.txt."""
    pairs = ((p, labels / p.parent.name / p.with_suffix(".txt").name) for p in pictures_in(folder))
    return [_read(picture, file) for picture, file in pairs if file.is_file()]


def _label_file(picture: Path) -> Path:
    beside = picture.with_suffix(".txt")
    for parent in picture.parents:
        if parent.name == "images" and not beside.is_file():
            return parent.with_name("labels") / beside.relative_to(parent)
    return beside


def _read(picture: Path, labels: Path) -> Labelled:
    polygons, boxes = [], []
    with blaming(labels, UnicodeError):
        lines = labels.read_text(encoding="utf-8-sig").splitlines()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        with blaming(f"{labels}, line {number}", ValueError):
            label, *numbers = line.split()
            values = np.array(numbers, float)
            if label.lower() not in ("0", "lettuce"):
                raise InputError(f"class '{label}'; this set may hold only class 0, lettuce")
            if len(values) < 4 or len(values) % 2:
                raise InputError("expected a box (4 numbers) or a polygon (3 or more pairs)")
            if not ((values > -0.05) & (values < 1.05)).all():
                raise InputError("coordinates must be shares of the picture, from 0 to 1")
        if len(values) == 4:
            boxes.append(np.r_[values[:2] - values[2:] / 2, values[:2] + values[2:] / 2])
        else:
            polygons.append(values.reshape(-1, 2))
    return Labelled(picture, polygons, boxes)
