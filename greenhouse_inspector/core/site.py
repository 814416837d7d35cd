"""A greenhouse as `site.yaml` describes it: benches or rows of trees, and their slots."""

import math
import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings, read_yaml, unknown_name, validate

Share = Annotated[float, Field(ge=0, le=1)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Place = tuple[Coordinate, Coordinate, float]  # x, y, and heading in degrees
Inset = Annotated[float, Field(ge=0, le=2)]
TreeSize = Annotated[float, Field(ge=2, le=8)]
PlantWidth = Annotated[float, Field(ge=0.02, le=0.5)]


def slot_name(bench: str, row: int, column: int) -> str:
    return f"{bench}-r{row}-c{column}"


def split_slot(name: str) -> tuple[str, int, int] | None:
    parts = re.fullmatch(r"(.+)-r([1-9][0-9]{0,5})-c([1-9][0-9]{0,5})", name, re.DOTALL)
    return (parts[1], int(parts[2]), int(parts[3])) if parts else None


class Slot(NamedTuple):
    name: str
    bench: "Bench"
    row: int
    column: int
    position: Array  # on the board, in the map frame


class Bench(Settings):
    """Its own frame has x along its length and y to the left, from the middle of its top.

    A row of trees is a bench of one row at ground level, as wide as `tree_width`.
    """

    name: str = Field(min_length=1)
    centre: tuple[Coordinate, Coordinate]
    yaw_deg: float = 0.0
    length: float = Field(gt=0, le=1000)
    height: float = Field(ge=0, le=2)  # no default: the arm's clearance rests on it
    rows: int = Field(ge=1, le=20)
    spacing: float = Field(default=0.2, ge=0.05, le=12)
    tree_width: float | None = Field(default=None, ge=0.3, le=12)
    aisle: Literal["left", "right", "both"] = "right"
    crop: str = Field(default="lettuce", pattern=r"^[a-z][a-z0-9_]*$")
    planted: date | None = None
    harvest_grams: float = Field(default=200, ge=20, le=600)
    leg_inset: tuple[Inset, Inset] = (0.05, 0.05)  # of the corner legs, from the end and the side

    @model_validator(mode="after")
    def _holds_a_plant(self) -> "Bench":
        if self.columns < 1:
            raise ValueError(f"bench {self.name} is shorter than its spacing")
        if not self.tree_width and (self.spacing > 1 or self.length > 200):
            raise ValueError(f"bench {self.name} is over 200 m long, or its spacing over 1 m")
        if self.tree_width and self.rows > 1:
            raise ValueError(f"{self.name} has trees, so it is one row")
        return self

    @property
    def width(self) -> float:
        return self.tree_width or self.rows * self.spacing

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

    def corners(self, inset: tuple[float, float] = (0, 0)) -> Array:
        """Of its top, anticlockwise, a long side first."""
        half = np.array([self.length / 2 - inset[0], self.width / 2 - inset[1], 0])
        return apply(self.pose, half * [[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]])

    def legs(self) -> Array:
        """Their tops. Those between the corners are taken to be at most 1.5 m apart."""
        if self.tree_width:
            return np.array([slot.position for slot in self.slots()])
        corners = self.corners(self.leg_inset)
        return np.linspace(corners[:3:2], corners[1::2], int(self.length / 1.5) + 2).reshape(-1, 3)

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
            Slot(slot_name(self.name, row, column), self, row, column, at)
            for row, column, at in zip(
                (rows + 1).tolist(), (columns + 1).tolist(), places, strict=True
            )
        ]


class Sowing(Settings):
    """What the simulator grows. The robot never reads this."""

    plant_width: tuple[PlantWidth, PlantWidth] = (0.15, 0.26)
    empty_share: Share = 0.04
    red_share: Share = 0.3
    tree_size: tuple[TreeSize, TreeSize] = (2.8, 5.8)  # height plus width
    fruit_a_tree: int = Field(default=24, ge=0, le=150)
    rot_share: Share = 0.08
    trouble_share: Share = 0.0  # of each kind: stunted, pale and warm
    localisation_error: tuple[Share, Annotated[float, Field(ge=0, le=20)]] = (0, 0)  # m, degrees
    obstacles: tuple[tuple[Coordinate, Coordinate], ...] = ()  # people, who stand still


class Site(Settings):
    name: str = "greenhouse"
    aisle_width: float = Field(default=0.9, gt=0, le=10)
    home: Place | None = None
    benches: tuple[Bench, ...] = Field(min_length=1)
    crops: tuple[str, ...] = ()  # what to look for, if not just what grows there
    simulation: Sowing = Sowing()

    @model_validator(mode="before")
    @classmethod
    def _with_tree_rows(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("tree_rows"), list):
            return given
        given, rows = dict(given), []
        for number, row in enumerate(given.pop("tree_rows"), 1):
            with blaming(f"tree_rows.{number}"):
                if not isinstance(row, dict) or not (row.get("tree_width") and row.get("spacing")):
                    raise InputError("give its tree_width and its spacing")
                usual = {"height": 0, "rows": 1, "aisle": "both", "crop": "apple"}
                rows.append(validate(Bench, usual | row))
        return given | {"benches": [*(given.get("benches") or ()), *rows]}

    @model_validator(mode="after")
    def _crops_are_installed(self) -> "Site":
        for name in {*self.crops, *(b.crop for b in self.benches if not b.tree_width)}:
            if name != "lettuce" and name not in installed():
                raise ValueError(unknown_name("crop", name, sorted(installed())))
        return self

    @property
    def has_trees(self) -> bool:
        return any(bench.tree_width for bench in self.benches)

    @property
    def inspected(self) -> tuple[str, ...]:
        """The crops that a patrol runs."""
        grown = (bench.crop for bench in self.benches)
        known = [name for name in grown if name == "lettuce" or name in installed()]
        return tuple(dict.fromkeys(self.crops or ["canopy"] * self.has_trees + known))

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
        place, row, column = split_slot(name) or ("", 0, 0)
        for bench in self.benches:
            if bench.name == place and row <= bench.rows and column <= bench.columns:
                return bench.slots()[(row - 1) * bench.columns + column - 1]
        last = ", ".join(bench.slots()[-1].name for bench in self.benches[:4])
        raise InputError(f"the site has no slot '{name}'; its benches end at {last}")


def read_site(path: Path | None = None) -> Site:
    """Read a site file, or the reference site."""
    return read_yaml(Site, path or resource("config/site.yaml"))
