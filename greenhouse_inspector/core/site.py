"""A greenhouse as `site.yaml` describes it: benches, and the slots on them."""

import math
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings, read_yaml

Share = Annotated[float, Field(ge=0, le=1)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
PlantWidth = Annotated[float, Field(ge=0.02, le=0.5)]


class Slot(NamedTuple):
    name: str
    bench: "Bench"
    row: int
    column: int
    position: Array  # on the board, in the map frame


class Bench(Settings):
    """Its own frame has x along its length and y to the left, from the middle of its top."""

    name: str = Field(min_length=1)
    centre: tuple[Coordinate, Coordinate]
    yaw_deg: float = 0.0
    length: float = Field(gt=0, le=200)
    height: float = Field(ge=0, le=2)  # no default: the arm's clearance rests on it
    rows: int = Field(ge=1, le=20)
    spacing: float = Field(default=0.2, ge=0.05, le=1)
    aisle: Literal["left", "right", "both"] = "right"
    crop: Literal["lettuce"] = "lettuce"
    planted: date | None = None

    @model_validator(mode="after")
    def _holds_a_plant(self) -> "Bench":
        if self.columns < 1:
            raise ValueError(f"bench {self.name} is shorter than its spacing")
        return self

    @property
    def width(self) -> float:
        return self.rows * self.spacing

    @property
    def columns(self) -> int:
        return int(self.length / self.spacing + 1e-6)

    @property
    def pose(self) -> Array:
        pose = FloorPose(*self.centre, math.radians(self.yaw_deg)).matrix()
        pose[2, 3] = self.height
        return pose

    def local(self, points: Array) -> Array:
        return apply(np.linalg.inv(self.pose), points)

    def gap(self, points: Array) -> Array:
        """Distance from above between map points and the bench's edge; negative inside it."""
        beyond = np.abs(self.local(points)[..., :2]) - (self.length / 2, self.width / 2)
        outside = np.linalg.norm(np.maximum(beyond, 0), axis=-1)
        return np.asarray(outside + np.minimum(beyond.max(axis=-1), 0))

    def holds(self, local: Array, overhang: float = 0.1) -> bool:
        """Whether a point in the bench's own frame is over it."""
        return bool(
            abs(local[0]) < self.length / 2 + overhang and abs(local[1]) < self.width / 2 + overhang
        )

    @cache  # noqa: B019  (benches are few, and frozen)
    def slots(self) -> list[Slot]:
        """Row 1 is next to the aisle (the right one, if both), and column 1 at the start."""
        rows, columns = np.indices((self.rows, self.columns)).reshape(2, -1)
        across = (rows - (self.rows - 1) / 2) * (-1 if self.aisle == "left" else 1)
        along = columns - (self.columns - 1) / 2
        places = apply(self.pose, np.stack([along, across, 0 * along], axis=1) * self.spacing)
        return [
            Slot(f"{self.name}-r{row + 1}-c{column + 1}", self, int(row + 1), int(column + 1), at)
            for row, column, at in zip(rows, columns, places, strict=True)
        ]


class Sowing(Settings):
    """What the simulator grows. The robot never reads this."""

    plant_width: tuple[PlantWidth, PlantWidth] = (0.15, 0.26)
    empty_share: Share = 0.04
    red_share: Share = 0.3


class Site(Settings):
    name: str = "greenhouse"
    aisle_width: float = Field(default=0.9, gt=0, le=10)
    benches: tuple[Bench, ...] = Field(min_length=1)
    simulation: Sowing = Sowing()

    @model_validator(mode="after")
    def _benches_are_distinct(self) -> "Site":
        centres = np.array([bench.pose[:3, 3] for bench in self.benches])
        for index, bench in enumerate(self.benches):
            if any(other.name == bench.name for other in self.benches[:index]):
                raise ValueError(f"two benches are named {bench.name}")
            if np.count_nonzero(bench.gap(centres) < 0) > 1:
                raise ValueError(f"bench {bench.name} overlaps another")
        return self

    @property
    def slots(self) -> dict[str, Slot]:
        return {slot.name: slot for bench in self.benches for slot in bench.slots()}

    def benches_near(self, point: Array, reach: float = 4.0) -> tuple[Bench, ...]:
        return tuple(bench for bench in self.benches if bench.gap(point) < reach)

    def slot(self, name: str) -> Slot:
        bench = next((b for b in self.benches if name.rsplit("-", 2)[0] == b.name), None)
        for slot in bench.slots() if bench else ():
            if slot.name == name:
                return slot
        last = ", ".join(bench.slots()[-1].name for bench in self.benches[:4])
        raise InputError(f"the site has no slot '{name}'; its benches end at {last}")


def read_site(path: Path | None = None) -> Site:
    """Read a site file, or the reference site."""
    return read_yaml(Site, path or resource("config/site.yaml"))
