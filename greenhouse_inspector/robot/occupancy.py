"""Occupancy maps in Nav2's format, and the benches' place in them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.pictures import read_picture, write_picture
from greenhouse_inspector.core.settings import read_yaml, write_yaml
from greenhouse_inspector.core.site import Share, Site

FREE, OCCUPIED, UNKNOWN = 254, 0, 205  # as Nav2 draws them
HEADLAND = 2.0  # free floor around the benches
LEG_WIDTH = 0.04
_RESOLUTION = 0.025
_BESIDE = 0.1


class _MapFile(BaseModel):
    image: str
    mode: Literal["trinary", "scale"] = "trinary"
    resolution: Annotated[float, Field(gt=0.001, le=1)]
    origin: tuple[float, float, float]
    negate: Annotated[int, Field(ge=0, le=1)]
    occupied_thresh: Share
    free_thresh: Share


@dataclass(frozen=True)
class Grid:
    cells: Array  # rows run along y, from the origin
    origin: Array
    resolution: float

    def cell(self, xy: Array) -> Array:
        """Row and column."""
        return np.asarray(np.floor((xy - self.origin) / self.resolution), int)[..., ::-1]

    def centre(self, cell: Array) -> Array:
        return np.asarray(self.origin + (cell[..., ::-1] + 0.5) * self.resolution)

    def holds(self, cell: Array) -> bool:
        return bool(((cell >= 0) & (cell < self.cells.shape)).all())

    def room(self) -> Array:
        """Metres from each cell's centre to the nearest one that is not free."""
        free = np.pad(np.uint8(self.cells == FREE), 1)
        return np.asarray(cv2.distanceTransform(free, cv2.DIST_L2, 5)[1:-1, 1:-1] * self.resolution)

    def inside(self, outline: Array) -> tuple[Array, Array]:
        """Rows and columns of the cells whose centres are in a convex, anticlockwise outline."""
        corners = self.cell(outline)
        low = np.maximum(corners.min(axis=0), 0)
        shape = np.maximum(np.minimum(corners.max(axis=0) + 1, self.cells.shape) - low, 0)
        cells = np.indices(shape).reshape(2, -1).T + low
        edges, offsets = np.roll(outline, -1, 0) - outline, self.centre(cells)[:, None] - outline
        left = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0] >= 0
        rows, columns = cells[left.all(axis=1)].T
        return rows, columns

    def agreement(self, points: Array) -> float:
        """The share of lidar returns that lie on or beside an occupied cell."""
        reach = int(np.ceil(_BESIDE / self.resolution))
        around = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
        cells = self.cell(points)[:, None] + around
        on_map = ((cells >= 0) & (cells < self.cells.shape)).min(axis=2)
        hit = self.cells[tuple((cells * on_map[..., None]).T)].T == OCCUPIED
        return float(np.count_nonzero((hit & on_map).any(axis=1)) / max(len(points), 1))

    def with_keep_out(self, site: Site) -> "Grid":
        """The lidar sees only legs, so the tops are drawn in for the planner."""
        cells = self.cells.copy()
        for bench in site.benches:
            cells[self.inside(bench.corners()[:, :2])] = OCCUPIED
        return replace(self, cells=cells)

    def cropped(self, points: Array, margin: float) -> "Grid":
        low, high = self.cell(points.min(axis=0) - margin), self.cell(points.max(axis=0) + margin)
        low, high = np.clip((low, high), 0, np.subtract(self.cells.shape, 1))
        cells = self.cells[low[0] : high[0] + 1, low[1] : high[1] + 1]
        return Grid(cells, self.origin + low[::-1] * self.resolution, self.resolution)


def walls(site: Site) -> Array:
    """The lowest and highest corner of the floor that a site is taken to have."""
    places = [bench.corners()[:, :2] for bench in site.benches]
    places += [np.array([site.home[:2]])] if site.home else []
    low, high = np.vstack(places).min(axis=0), np.vstack(places).max(axis=0)
    return np.round([low - HEADLAND, high + HEADLAND], 1)


def site_grid(site: Site) -> Grid:
    """What a lidar would map: walls, and the benches' legs."""
    low, high = walls(site)
    columns, rows = np.rint((high - low) / _RESOLUTION).astype(int)
    cells = np.pad(np.full((rows, columns), FREE, np.uint8), 1, constant_values=OCCUPIED)
    grid = Grid(cells, np.round(low - _RESOLUTION, 3), _RESOLUTION)
    square = LEG_WIDTH / 2 * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    for leg in np.vstack([bench.legs() for bench in site.benches]):
        cells[grid.inside(leg[:2] + square)] = OCCUPIED
    return grid


def read_map(path: Path) -> Grid:
    file = read_yaml(_MapFile, path)
    with blaming(path):
        if file.origin[2]:
            raise InputError("the origin's yaw must be 0, since Nav2 ignores it")
        grey = read_picture(path.parent / file.image, cv2.IMREAD_GRAYSCALE)
    occupancy = np.arange(256) / 255 if file.negate else 1 - np.arange(256) / 255
    meaning = np.full(256, UNKNOWN, np.uint8)
    meaning[occupancy < file.free_thresh] = FREE
    meaning[occupancy > file.occupied_thresh] = OCCUPIED
    # Humble's saver writes a threshold under which its own grey would reload as free.
    meaning[255 - UNKNOWN if file.negate else UNKNOWN] = UNKNOWN
    return Grid(meaning[grey[::-1]], np.array(file.origin[:2]), file.resolution)


def write_map(grid: Grid, path: Path) -> None:
    picture = path.with_suffix(".pgm")
    write_picture(picture, grid.cells[::-1])
    file = _MapFile(
        image=picture.name,
        resolution=grid.resolution,
        origin=(float(grid.origin[0]), float(grid.origin[1]), 0.0),
        negate=0,
        occupied_thresh=0.65,
        free_thresh=0.196,  # any higher, and unknown cells reload as free
    )
    write_yaml(file, path)
