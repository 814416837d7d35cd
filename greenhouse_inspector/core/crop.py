"""What a crop is, and how installed ones are found."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.model_card import ModelCard
from greenhouse_inspector.core.observation import Instance, Observation
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.core.settings import Settings, unknown_name, validate
from greenhouse_inspector.core.traits import Trait


class CropSettings(Settings):
    min_score: float = Field(default=0.4, gt=0, lt=1)
    threads: int = Field(default=0, ge=0)  # 0 is every core

    @property
    def version(self) -> str:
        """Part of a record's key, so that other settings add a revision instead of colliding."""
        paths = {name for name, value in self if isinstance(value, Path)}
        deciding = self.model_dump_json(exclude=paths | {"threads"})
        return hashlib.sha256(deciding.encode()).hexdigest()[:6]


class Step(NamedTuple):
    shown: list[Observation]  # what is in this frame, with track numbers
    settled: list[Observation]  # records that are now final, of this frame or of earlier ones


class Run:
    """A crop's memory over one recording or patrol. This one has none."""

    def add(self, frame: Capture, found: list[Observation]) -> Step:
        return Step(found, found)

    def finish(self) -> list[Observation]:
        return []


class Crop:
    """`observe` may be called from several threads at once. What lasts belongs in a `Run`."""

    name: ClassVar[str]
    traits: ClassVar[Mapping[str, Trait]]
    headline: ClassVar[tuple[str, ...]] = ()  # the traits that tables show; all, if empty
    recipes: ClassVar[tuple[Recipe, ...]] = ()
    Settings: ClassVar[type[Any]] = CropSettings

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings or self.Settings()

    def observe(self, frame: Frame) -> list[Observation]:
        raise NotImplementedError

    def run(self) -> Run | None:
        """Something to follow its finds from frame to frame, so that each is recorded once."""
        return None

    def marks(self, color: Array, task: Task) -> list[Instance]:
        """What `greenhouse evaluate` compares with people's labels."""
        return [
            one.instance or Instance.boxed(one.label, one.score or 1, one.box)
            for one in self.observe(Capture(color))
            if one.box
        ]

    def facts(self) -> dict[str, str]:
        """What a user should know of how it runs, such as the provider in use."""
        return {}

    def take_notes(self, text: str) -> None:
        """For a model that reads what the grower wrote beside the pictures that follow."""

    def versions(self, *cards: ModelCard) -> dict[str, str]:
        """A record's `models`."""
        steps = {f"{self.name}-steps": self.settings.version}
        return {card.name: card.version for card in cards} | steps

    @classmethod
    def using(cls, model: Path) -> dict[str, Any]:
        """The settings that `--model` stands for."""
        return {"model": model}

    @classmethod
    def settings_from(cls, given: Mapping[str, Any]) -> Any:
        with blaming(f"settings of {cls.name}"):
            return validate(cls.Settings, dict(given))


def crop_named(name: str) -> type[Crop]:
    if name not in installed():
        raise InputError(unknown_name("crop", name, sorted(installed())))
    with blaming(f"the crop '{name}' ({installed()[name].value})", ImportError, AttributeError):
        crop: type[Crop] = installed()[name].load()
        if crop.name != name:
            raise InputError(f"it calls itself '{crop.name}'; the two names must agree")
    return crop


def picture_in(frame: Frame, crop: str) -> Capture:
    if not isinstance(frame, Capture):
        raise InputError(f"{frame.source}: {crop} needs a picture, and this is a point cloud")
    return frame
