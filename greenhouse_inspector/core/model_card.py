"""The card in every model's folder."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import RootModel

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.recipe import Task
from greenhouse_inspector.core.settings import Settings, read_yaml, write_yaml

CARD = "card.yaml"


class DataSource(Settings):
    name: str
    credit: str = "not given"
    licence: str = "not given"


class ModelCard(Settings):
    name: str
    crop: str
    architecture: str
    task: Task | None = None
    classes: tuple[str, ...] = ()
    host: str | None = None  # the plant whose pests it knows
    beneficial: tuple[str, ...] = ()
    input_pixels: int | None = None
    inputs: tuple[str, ...] = ()
    valid_range: dict[str, tuple[float, float]] = {}
    data: tuple[DataSource, ...] = ()
    licence: str
    scores: dict[str, Any] = {}
    notes: str | None = None
    command: str
    sha256: dict[str, str] = {}

    @property
    def version(self) -> str:
        """Of everything that decides the model's answers."""
        deciding = sorted(self.sha256.values()), sorted(self.valid_range.items()), self.input_pixels
        return hashlib.sha256(repr(deciding).encode()).hexdigest()[:6]


def read_credits(path: Path) -> list[DataSource]:
    return read_yaml(RootModel[list[DataSource]], path).root


def read_card(folder: Path, crop: str, task: Task | None = None) -> ModelCard:
    card = read_yaml(ModelCard, folder / CARD)
    if card.crop != crop:
        raise InputError(f"{folder}: this model is for {card.crop}, not {crop}")
    if task and card.task != task:
        raise InputError(f"{folder}: this {card.architecture} model does not give {task}")
    return card


def read_weights(folder: Path, card: ModelCard, name: str) -> bytes:
    with blaming(folder / name):
        if name not in card.sha256:
            raise InputError(f"not part of a {card.architecture} model; is this the right folder?")
        weights = (folder / name).read_bytes()
        if hashlib.sha256(weights).hexdigest() != card.sha256[name]:
            raise InputError("damaged: its checksum is not the one on its card")
        return weights


def write_card(folder: Path, card: ModelCard) -> None:
    """Write the card last: it takes the checksum of the weights beside it."""
    weights = sorted(path for path in folder.iterdir() if path.suffix in (".onnx", ".npz"))
    sums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in weights}
    write_yaml(card.model_copy(update={"sha256": sums}), folder / CARD)
