"""One picture and what is marked in it. Coordinates are shares of its width and height."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import check_pixels

UNLABELLED = 255  # in a map of regions


@dataclass(frozen=True, eq=False)
class Shape:
    label: str
    box: Array  # x0, y0, x1, y1
    rings: tuple[Array, ...] = ()  # none, if it was marked only with a box
    crowd: bool = False

    @classmethod
    def outlined(cls, label: str, rings: Sequence[Array], crowd: bool = False) -> "Shape":
        corners = np.concatenate(rings)
        box = np.r_[corners.min(axis=0), corners.max(axis=0)]
        return cls(label, box, tuple(rings), crowd)

    @classmethod
    def traced(cls, label: str, mask: Array, crowd: bool = False) -> "Shape":
        pixels = np.ascontiguousarray(mask, np.uint8)
        outlines, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        x, y, width, height = cv2.boundingRect(pixels)
        size = np.array(mask.shape[::-1])
        box = np.array([x, y, x + width, y + height]) / np.tile(size, 2)
        return cls(label, box, tuple(outline[:, 0] / size for outline in outlines), crowd)

    def mask(self, shape: tuple[int, ...]) -> Array:
        corners = [np.round(ring * shape[1::-1]).astype(np.int32) for ring in self.rings]
        return np.asarray(cv2.fillPoly(np.zeros(shape[:2], np.uint8), corners, (1,)) > 0)


@dataclass(frozen=True, eq=False)
class Labelled:
    picture: Path
    shapes: tuple[Shape, ...] = ()
    mask: Path | None = None  # a PNG with a class in each pixel, in place of shapes
    mask_names: dict[int, str] = field(default_factory=dict)
    note: str = ""  # what the grower wrote with it

    @property
    def labels(self) -> set[str]:
        return {shape.label for shape in self.shapes} | set(self.mask_names.values())

    def things(self) -> tuple[Shape, ...]:
        """The shapes, or each connected patch of the mask."""
        if self.mask is None:
            return self.shapes
        values, things = read_mask(self.mask), []
        for value, name in self.mask_names.items():
            count, patches = cv2.connectedComponents(np.uint8(values == value))
            things += [Shape.traced(name, patches == number) for number in range(1, count)]
        return tuple(things)

    def regions(self, classes: Sequence[str], shape: tuple[int, ...]) -> Array:
        """1 for the first of `classes` and so on, and 0 for anything else."""
        numbers = {name: number for number, name in enumerate(classes, 1)}
        regions = np.zeros(shape[:2], np.uint8)
        if self.mask:
            values = read_mask(self.mask)
            for value, name in self.mask_names.items():
                regions[values == value] = numbers.get(name, 0)
        # Large shapes first, so that one drawn inside another shows.
        for one in sorted(self.shapes, key=lambda one: -np.prod(one.box[2:] - one.box[:2])):
            regions[one.mask(shape)] = numbers.get(one.label, 0)
        return regions


class Pool(NamedTuple):
    """Pictures of one kind, how often they are drawn, and how large they are shown."""

    pictures: Sequence[Labelled]
    weight: float = 1.0
    zoom: float = 1.0


def class_name(typed: object) -> str:
    return re.sub(r"[\s-]+", "_", str(typed).strip().lower())


def picture_size(path: Path) -> tuple[int, int]:
    """Width and height as it is shown, which is how labelling tools see it."""
    with blaming(path, SyntaxError, Image.DecompressionBombError), Image.open(path) as header:
        check_pixels(header.width * header.height)
        turned = header.getexif().get(0x0112, 1) in (5, 6, 7, 8)
        return (header.height, header.width) if turned else header.size


def read_mask(path: Path) -> Array:
    """Grey levels or palette numbers."""
    with blaming(path, SyntaxError, Image.DecompressionBombError), Image.open(path) as file:
        check_pixels(file.width * file.height)
        values = np.atleast_3d(np.asarray(file))[..., :3]
        if values.shape[2] == 3 and np.ptp(values, axis=2).any():
            raise InputError("a colour mask; save it as grey or with a palette, a number a class")
        return values[..., 0].astype(np.uint16)


def in_shares(pixels: Array, size: tuple[int, int]) -> Array:
    shares = pixels.reshape(-1, 2) / size
    if not ((shares > -0.05) & (shares < 1.05)).all():
        raise InputError(f"lies outside its picture, which is {size[0]}x{size[1]}")
    return np.asarray(shares)
