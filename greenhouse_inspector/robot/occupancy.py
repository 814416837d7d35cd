"""The occupancy map of a site, in Nav2's format."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import yaml

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench, Site

HEADLAND = 2.0  # free floor around the benches
RESOLUTION = 0.05


@dataclass(frozen=True)
class Grid:
    occupied: Array  # rows run along y, from the origin
    origin: Array

    def cell(self, xy: Array) -> Array:
        return np.asarray(np.floor((xy - self.origin) / RESOLUTION), int)[..., ::-1]

    def centre(self, cell: Array) -> Array:
        return np.asarray(self.origin + (cell[..., ::-1] + 0.5) * RESOLUTION)


def site_grid(site: Site) -> Grid:
    corners = np.array([_corners(bench) for bench in site.benches])
    origin = np.round(corners.min(axis=(0, 1)) - HEADLAND, 3)
    columns, rows = np.rint((corners.max(axis=(0, 1)) + HEADLAND - origin) / RESOLUTION).astype(int)
    occupied = np.pad(np.zeros((rows - 2, columns - 2), np.uint8), 1, constant_values=1)
    for outline in corners:
        cv2.fillConvexPoly(
            occupied, np.rint((outline - origin) / RESOLUTION - 0.5).astype(np.int32), (1,)
        )
    return Grid(occupied > 0, origin)


def write_map(grid: Grid, path: Path) -> None:
    picture = path.with_suffix(".pgm")
    write_picture(picture, np.where(grid.occupied[::-1], 0, 254).astype(np.uint8))
    described = {
        "image": picture.name,
        "mode": "trinary",
        "resolution": RESOLUTION,
        "origin": [*grid.origin.tolist(), 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,  # any higher, and unknown cells reload as free
    }
    path.write_text(
        yaml.safe_dump(described, sort_keys=False, default_flow_style=None), encoding="utf-8"
    )


def _corners(bench: Bench) -> Array:
    """A hair inside the edge, so that an edge on a cell's border does not claim the next cell."""
    half = np.array([bench.length / 2 - 1e-4, bench.width / 2 - 1e-4, 0])
    return apply(bench.pose, half * np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]))[
        :, :2
    ]
