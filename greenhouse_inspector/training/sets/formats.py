"""YOLO text, PNG masks, LabelMe and COCO."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask
from pydantic import BaseModel, Field

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import check_size
from greenhouse_inspector.core.settings import validate
from greenhouse_inspector.training.sets.labelled import (
    Labelled,
    Shape,
    class_name,
    in_shares,
    picture_size,
    read_mask,
)

Names = Mapping[int, str]
_MALFORMED = (ValueError, KeyError, TypeError, IndexError)
_NAME_THEM = "name the classes in data.yaml or classes.txt"


class _Category(BaseModel):
    id: int | str
    name: str = Field(min_length=1, coerce_numbers_to_str=True)


class _Categories(BaseModel):
    categories: list[_Category]


class _Boxed(BaseModel):
    bbox: tuple[float, float, float, float]


def read_yolo(picture: Path, labels: Path, names: Names) -> Labelled:
    with blaming(labels, UnicodeError):
        lines = check_size(labels).read_text(encoding="utf-8-sig").splitlines()
    shapes = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            with blaming(f"{labels}, line {number}", ValueError):
                shapes.append(_yolo_row(line.split(), picture, names))
    # Cutting a picture into tiles leaves boxes of no size, which mark nothing.
    return Labelled(picture, tuple(one for one in shapes if (one.box[2:] > one.box[:2]).all()))


def _yolo_row(words: list[str], picture: Path, names: Names) -> Shape:
    typed = class_name(words[0]).removesuffix(".0")
    label = names.get(int(typed)) if typed.isdigit() else typed
    if not label or (names and label not in names.values()):
        known = ", ".join(f"{number} {name}" for number, name in names.items())
        raise InputError(
            f"class '{words[0]}' is not one of: {known}"
            if known
            else f"class {typed}: {_NAME_THEM}"
        )
    values = np.array([word.replace(",", ".") for word in words[1:]], float)
    if len(values) < 4 or len(values) % 2:
        raise InputError("expected a box (4 numbers) or a polygon (3 or more pairs)")
    are_shares = ((values > -0.05) & (values < 1.05)).all()
    if len(values) > 4:
        in_pixels = values.max() > 2
        if not (are_shares or in_pixels):
            raise InputError("coordinates must be shares of the picture, from 0 to 1")
        size = picture_size(picture) if in_pixels else (1, 1)
        return Shape.outlined(label, [in_shares(values, size)])
    if not are_shares:
        # Four pixel counts could be a centre and a size, a corner and a size, or two corners.
        raise InputError("a box's centre and size must be shares of the picture, from 0 to 1")
    if values[2:].min() < 0:
        raise InputError("the box's width or height is negative")
    return Shape(label, np.r_[values[:2] - values[2:] / 2, values[:2] + values[2:] / 2])


def read_png(picture: Path, mask: Path, names: Names) -> Labelled:
    """0 is the background, so the first class is 1. A black and white mask is of that class."""
    values = read_mask(mask)
    with blaming(mask):
        if values.shape[::-1] != (size := picture_size(picture)):
            rows, columns = values.shape
            raise InputError(f"it is {columns}x{rows}, and its picture {size[0]}x{size[1]}")
        present = [int(value) for value in np.flatnonzero(np.bincount(values.ravel())) if value]
        numbers = {255: 0} if present == [255] else {value: value - 1 for value in present}
        if unnamed := [value for value, number in numbers.items() if number not in names]:
            raise InputError(f"no class has the value {unnamed[0]}; {_NAME_THEM}")
    return Labelled(picture, mask=mask, mask_names={v: names[n] for v, n in numbers.items()})


def read_labelme(picture: Path, path: Path, document: dict[str, Any]) -> Labelled:
    size, shapes = _checked_size(picture, path, document, "imageWidth", "imageHeight"), []
    for number, drawn in enumerate(document["shapes"], 1):
        with blaming(f"{path}, shape {number}", *_MALFORMED):
            label, kind = class_name(drawn["label"]), drawn.get("shape_type") or "polygon"
            points = in_shares(np.array(drawn["points"], float), size)
            if kind == "rectangle":
                shapes.append(Shape(label, np.r_[points.min(axis=0), points.max(axis=0)]))
            elif kind == "circle":
                radius = np.linalg.norm((points[1] - points[0]) * size) / np.array(size)
                turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
                ring = points[0] + radius * np.c_[np.cos(turn), np.sin(turn)]
                shapes.append(Shape.outlined(label, [ring]))
            elif kind == "polygon" and len(points) > 2:
                shapes.append(Shape.outlined(label, [points]))
            else:
                raise InputError(f"a {kind} of {len(points)} points has no area")
    return Labelled(picture, tuple(shapes))


def read_coco(path: Path, document: dict[str, Any], pictures: Mapping[Any, Path]) -> list[Labelled]:
    """`pictures` holds the file for each image id."""
    with blaming(path, *_MALFORMED):
        listed = validate(_Categories, document).categories
        names = {one.id: class_name(one.name) for one in listed}
        sizes = {
            one["id"]: _checked_size(pictures[one["id"]], path, one, "width", "height")
            for one in document["images"]
        }
    shapes = defaultdict(list)
    for number, marked in enumerate(document["annotations"], 1):
        with blaming(f"{path}, annotation {number}", *_MALFORMED):
            if marked["image_id"] not in sizes or marked["category_id"] not in names:
                raise InputError("its image or its category is not listed")
            image = marked["image_id"]
            shapes[image].append(_coco_shape(marked, names[marked["category_id"]], sizes[image]))
    return [Labelled(picture, tuple(shapes[image])) for image, picture in pictures.items()]


def _coco_shape(marked: dict[str, Any], label: str, size: tuple[int, int]) -> Shape:
    outline, crowd = marked.get("segmentation"), bool(marked.get("iscrowd"))
    if isinstance(outline, dict):
        if isinstance(outline["counts"], list):
            outline = coco_mask.frPyObjects(outline, *outline["size"])
        return Shape.traced(label, coco_mask.decode(outline), crowd)
    if outline:
        return Shape.outlined(label, [in_shares(np.array(r, float), size) for r in outline], crowd)
    x, y, width, height = validate(_Boxed, marked).bbox
    corners = in_shares(np.array([x, y, x + width, y + height], float), size)
    return Shape(label, corners.ravel(), crowd=crowd)


def _checked_size(picture: Path, path: Path, stated: dict[str, Any], *keys: str) -> tuple[int, int]:
    size = picture_size(picture)
    drawn_on = tuple(stated.get(key) or actual for key, actual in zip(keys, size, strict=True))
    if tuple(map(str, drawn_on)) != tuple(map(str, size)) and drawn_on != size:
        raise InputError(
            f"{path}: drawn on {drawn_on[0]}x{drawn_on[1]}, "
            f"but {picture.name} is {size[0]}x{size[1]}"
        )
    return size
