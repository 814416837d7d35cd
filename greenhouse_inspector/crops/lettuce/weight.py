"""Fresh weight, dry weight and leaf area from a plant's features, with 90 % intervals."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.model_card import ModelCard, read_card, read_weights, write_card
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS, Arrays
from greenhouse_inspector.crops.lettuce.traits import TRAITS

Features = Mapping[str, float]
ESTIMATED = ("fresh_weight", "dry_weight", "leaf_area")
_ARRAYS = "weights.npz"
_OUT_OF_RANGE = {"elevation": "view", "distance": "distance", "size": "size"}
_OWN_FLAGS = {"uncalibrated", *(f"{name}_needs_calibrate" for name in _OUT_OF_RANGE.values())}


def table(plants: Sequence[Features], names: Sequence[str]) -> Array:
    """One row a plant. Features that a plant lacks, which are its colours, are NaN."""
    rows = [[plant.get(name, math.nan) for name in names] for plant in plants]
    return np.array(rows, float).reshape(len(plants), len(names))


def scaled_inputs(arrays: Arrays, raw: Array) -> Array:
    """Held to the training range and standardised, with a last column that marks missing ones."""
    scaled = (np.clip(raw, arrays["lowest"], arrays["highest"]) - arrays["mean"]) / arrays["scale"]
    missing = np.isnan(scaled)
    return np.column_stack([np.where(missing, 0, scaled), missing.any(axis=1)])


def volume_prior(plants: Sequence[Features]) -> Array:
    """Weight grows with volume, so the regressor only has to learn density."""
    return 3 * np.log(table(plants, ["size"]))


def error_terms(plants: Sequence[Features]) -> Array:
    """What the width of an interval depends on."""
    size, slant, crowding, colour = table(
        plants, ["size", "slant", "crowding", "colour_redness_mean"]
    ).T
    size = np.log(np.clip(size, 0.04, 0.24) / 0.12)
    return np.stack(
        [np.ones_like(size), size, size**2, slant**2, crowding, np.isnan(colour)], axis=1
    )


@dataclass(frozen=True)
class WeightModel:
    card: ModelCard
    arrays: Arrays

    @classmethod
    def load(cls, folder: Path) -> "WeightModel":
        card = read_card(folder, "lettuce")
        if card.architecture not in REGRESSORS:
            raise InputError(f"{folder}: a {card.architecture} model gives no weight")
        return cls(card, dict(np.load(io.BytesIO(read_weights(folder, card, _ARRAYS)))))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / _ARRAYS, **self.arrays)  # type: ignore[arg-type]
        write_card(folder, self.card)

    def outputs(self, plants: Sequence[Features]) -> tuple[Array, Array]:
        """Log estimates, followed by any outputs that only guided the fit; and the inputs."""
        inputs = scaled_inputs(self.arrays, table(plants, self.card.inputs))
        density = REGRESSORS[self.card.architecture](self.arrays, inputs) * self.arrays["spread"]
        return density + self.arrays["offset"] + volume_prior(plants), inputs

    def uncorrected(self, plants: Sequence[Features]) -> tuple[Array, Array]:
        """Log estimates, and the terms that a site's calibration corrects them by."""
        outputs, inputs = self.outputs(plants)
        logs = outputs[:, : len(self.card.classes)]
        weight = np.clip(logs[:, :1] - math.log(0.08), -4, 2)
        return logs, np.hstack([np.ones_like(weight), weight, weight**2, inputs])

    def predict(self, plants: Sequence[Features]) -> Array:
        """(plants, estimated traits, 3): the value, and its interval's two ends."""
        logs, terms = self.uncorrected(plants)
        if "correction" in self.arrays:
            logs += terms @ self.arrays["correction"]
        width = np.exp(error_terms(plants) @ self.arrays["error"])
        return np.asarray(np.exp(logs[..., None] + width[..., None] * self.arrays["quantiles"]))

    def weigh(self, observations: Sequence[Observation]) -> list[Observation]:
        """The same records with this model's estimates, in place of any earlier ones."""
        estimates = iter(
            self.predict([one.features for one in observations if one.features]).tolist()
        )
        return [
            self._weighed(one, next(estimates) if one.features else None) for one in observations
        ]

    def _weighed(self, plant: Observation, estimates: list[list[float]] | None) -> Observation:
        traits = {name: value for name, value in plant.traits.items() if name not in ESTIMATED}
        flags = [flag for flag in plant.flags if flag not in _OWN_FLAGS]
        if estimates:
            outside = [
                word
                for name, word in _OUT_OF_RANGE.items()
                if not self._covers(name, plant.features[name])
            ]
            flags += [f"{word}_needs_calibrate" for word in outside]
            if not outside:
                for name, (value, low, high) in zip(self.card.classes, estimates, strict=True):
                    traits[name] = Value(value, TRAITS[name].unit, low, high)
                if not self._covers("weighed_elevation", plant.features["elevation"]):
                    flags.append("uncalibrated")
        models = plant.models | {"lettuce-weight": self.card.version}
        return replace(plant, traits=traits, flags=tuple(flags), models=models)

    def _covers(self, name: str, value: float) -> bool:
        low, high = self.card.valid_range[name]
        return low <= value <= high
