"""What the camera head saw at one moment."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Literal

from pydantic import Field, field_validator
from ulid import ULID

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import CalibrationFile, Camera
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import from_quaternion, quaternion
from greenhouse_inspector.core.settings import Settings
from greenhouse_inspector.core.site import Bench, Site

ALIGNMENT_ADVICE = (
    "turn on the driver's alignment (Orbbec depth_registration:=true, "
    "RealSense align_depth.enable:=true)"
)


class Placement(Settings):
    """Where an optical frame stands in `frame`."""

    frame: str = "map"
    position: tuple[float, float, float]
    orientation: tuple[float, float, float, float]  # x, y, z, w

    @field_validator("orientation")
    @classmethod
    def _is_a_rotation(cls, xyzw: tuple[float, ...]) -> tuple[float, ...]:
        if abs(sum(part**2 for part in xyzw) - 1) > 0.02:
            raise ValueError("not a unit quaternion")
        return xyzw

    @classmethod
    def of(cls, pose: Array, frame: str = "map") -> "Placement":
        return cls.model_validate(
            {"frame": frame, "position": pose[:3, 3].tolist(), "orientation": quaternion(pose)}
        )

    def matrix(self) -> Array:
        return from_quaternion(self.position, self.orientation)


class ThermalInfo(Settings):
    """Without `camera`, the picture is already registered to the colour one."""

    camera: CalibrationFile | None = None
    pose: Placement | None = None  # in the colour camera's optical frame
    kelvin_per_count: float = Field(default=0.01, gt=0)
    kelvin_offset: float = 0.0


class CaptureInfo(Settings):
    """The contents of `capture.json`."""

    format: Literal[1] = 1
    id: str | None = Field(default=None, pattern=r"^[\w-]{1,64}$")  # it names files
    time: datetime | None = None
    robot: str | None = None
    patrol: str | None = None
    # Shared by the frames of one video, bag or live stream. It is not saved.
    recording: str | None = Field(default=None, exclude=True)
    stop: str | None = None  # the slot that the camera was aimed at
    pose: Placement | None = None
    benches: tuple[Bench, ...] = ()
    humidity: float | None = Field(default=None, ge=0, le=1)
    light: float | None = Field(default=None, ge=0)  # lux
    thermal: ThermalInfo = ThermalInfo()
    flags: tuple[str, ...] = ()

    @field_validator("time")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        if time and time.tzinfo is None:
            raise ValueError("the time needs a zone, as in 2027-01-02T09:14:03Z")
        return time and time.astimezone(timezone.utc)

    @property
    def run(self) -> str | None:
        """Shared by frames that may show the same things, and tell how they fit together."""
        day = self.time.date().isoformat() if self.time else "undated"
        return self.recording or ((self.patrol or day) if self.pose else None)

    @property
    def quarter_turns(self) -> int:
        """Anticlockwise, to stand the picture upright. One taken straight down has no up."""
        x, y = self.pose.matrix()[2, :2].tolist() if self.pose else (0, 0)
        ups = [-y, x, y, -x]
        return ups.index(max(ups)) if max(ups) > 0.3 else 0

    def seen_from(self, pose: Array, site: Site) -> "CaptureInfo":
        """With the camera's pose and the benches around it, so that it needs no site file."""
        return self.model_copy(
            update={"pose": Placement.of(pose), "benches": site.benches_near(pose[:3, 3])}
        )


@dataclass(frozen=True)
class Capture:
    color: Array  # BGR
    depth: Array | None = None  # float32 metres, aligned to colour; 0 is no reading
    camera: Camera | None = None
    thermal: Array | None = None  # as the imager gave it
    detail: Array | None = None  # from the high-resolution camera
    info: CaptureInfo = field(default_factory=CaptureInfo)
    source: str = ""

    def __post_init__(self) -> None:
        size = _size(self.color.shape)
        if self.depth is not None and self.depth.shape != self.color.shape[:2]:
            raise InputError(
                f"depth is {_size(self.depth.shape)} and colour {size}; {ALIGNMENT_ADVICE}"
            )
        if self.depth is not None and self.camera is None:
            raise InputError("depth needs the colour camera's intrinsics (camera.yaml)")
        if self.camera and (given := _size((self.camera.height, self.camera.width))) != size:
            raise InputError(f"the intrinsics are for {given} and the colour picture is {size}")


@dataclass(frozen=True)
class LoneCloud:
    """One plant on its tray, in the camera's optical frame."""

    points: Array
    colors: Array | None  # BGR
    elevation_deg: float = 90.0
    info: CaptureInfo = field(default_factory=CaptureInfo)
    source: str = ""


Frame = Capture | LoneCloud


def new_id() -> str:
    return str(ULID())


def content_id(*arrays: Array | None) -> str:
    """The same data always gets the same id, so analysing it twice stores it once."""
    digest = hashlib.sha256()
    for array in arrays:
        if array is not None:
            digest.update(array.tobytes())
    return str(ULID.from_bytes(digest.digest()[:16]))


def with_id(info: CaptureInfo, *arrays: Array | None) -> CaptureInfo:
    return info if info.id else info.model_copy(update={"id": content_id(*arrays)})


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}x{shape[0]}"
