"""The one record that topics, database and exports share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Frame
from greenhouse_inspector.core.traits import Value

Box = tuple[int, int, int, int]  # x0, y0, x1, y1; the far edges are exclusive


@dataclass(frozen=True)
class Instance:
    """Something found in a picture. `mask` covers `box` only."""

    label: str
    score: float
    box: Box
    mask: Array

    @classmethod
    def boxed(cls, label: str, score: float, box: Box) -> "Instance":
        """For a detector, which knows no outline."""
        return cls(label, score, box, np.broadcast_to(True, (box[3] - box[1], box[2] - box[0])))

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(self.box[1], self.box[3]), slice(self.box[0], self.box[2])


@dataclass(frozen=True, kw_only=True)
class Observation:
    source: str
    capture: str
    index: int
    time: datetime | None = None
    robot: str | None = None
    patrol: str | None = None
    crop: str
    label: str
    score: float | None = None
    slot: str | None = None
    track: int | None = None
    box: Box | None = None
    mask: str | None = None
    mask_id: int | None = None
    position: tuple[float, float, float] | None = None
    frame: str | None = None
    traits: dict[str, Value] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    models: dict[str, str] = field(default_factory=dict)
    # Stored, so that a later model can work from them, but no part of the public record.
    features: dict[str, float] = field(default_factory=dict, repr=False)
    instance: Instance | None = field(default=None, repr=False, compare=False)
    points: Array | None = field(default=None, repr=False, compare=False)  # in `frame`

    def record(self) -> dict[str, Any]:
        """The public fields, as plain JSON types."""
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in plain.items()} | {
            "time": self.time and self.time.isoformat().replace("+00:00", "Z"),
            "traits": {
                name: {part: given for part, given in vars(value).items() if given is not None}
                for name, value in self.traits.items()
            },
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Observation":
        plain = {name: tuple(v) if isinstance(v, list) else v for name, v in record.items()}
        time = record["time"] and datetime.fromisoformat(record["time"].replace("Z", "+00:00"))
        traits = {name: Value(**value) for name, value in record["traits"].items()}
        given: dict[str, Any] = plain | {"time": time, "traits": traits}
        return cls(**given)


def observation_of(frame: Frame, crop: str, index: int, /, **found: Any) -> Observation:
    info = frame.info
    return Observation(
        source=frame.source,
        capture=info.id or "",
        index=index,
        time=info.time,
        robot=info.robot,
        patrol=info.patrol,
        crop=crop,
        **found,
    )


def numbered(instances: Sequence[Instance | None], shape: tuple[int, ...]) -> Array:
    """A 16-bit picture in which instance i has the number i + 1. Earlier ones win a pixel."""
    numbers = np.zeros(shape[:2], np.uint16)
    for number, instance in reversed(list(enumerate(instances, 1))):
        if instance:
            numbers[instance.window][instance.mask] = number
    return numbers
