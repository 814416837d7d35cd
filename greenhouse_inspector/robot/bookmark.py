"""Notes on disk which patrol is under way, so that a restarted robot can take it up."""

import math
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from greenhouse_inspector.core.durable import whole_file
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.robot.orders import Orders


def _boot() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def _uptime() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Bookmark(BaseModel):
    orders: Orders  # that resume it, with the laps that are left
    paused: str = ""  # why
    boot: str = Field(default_factory=_boot)
    uptime: float = Field(default_factory=_uptime)

    @property
    def age(self) -> float:
        """Infinite after a power cut, which may be how somebody stopped the robot."""
        return _uptime() - self.uptime if self.boot == _boot() else math.inf

    @classmethod
    def read(cls, path: Path) -> "Bookmark | None":
        with suppress(OSError, ValueError):
            return cls.model_validate_json(path.read_bytes())
        return None

    def write(self, path: Path) -> None:
        """If it cannot be, an older one must not set the robot going."""
        try:
            with whole_file(path, sync=False) as file:  # a slow disk must not hold up a pause
                file.write_text(self.model_dump_json(), "utf-8")
        except InputError:
            remove(path)


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
