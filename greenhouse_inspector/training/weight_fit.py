"""Fits the weight model: an ensemble on log density, with intervals from held-out errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import GammaRegressor

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import ModelCard
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS, Arrays
from greenhouse_inspector.crops.lettuce.weight import (
    Features,
    WeightModel,
    error_terms,
    scaled_inputs,
    table,
    volume_prior,
)
from greenhouse_inspector.training import regression
from greenhouse_inspector.training.weight_views import STAGED_RANGE, View

_RECIPE = regression.Recipe(rate=0.0012, batch=128, epochs=40, decay=0.1, ridge=30.0)
_FOLDS = 5
_ROUNDS = 2
_ORIGINAL_REPEATS = 12
_FEWEST_ROWS = 4000
_SHAPE_JITTER = 0.25
_COLOUR_JITTER = 0.25
_COLOURLESS_SHARE = 0.15
_SIZE_EMPHASIS = 4.0
_MOST_VARIETIES = 12


@dataclass(frozen=True)
class Evidence:
    """`truth` has a row for each plant and a column for each of `traits`."""

    traits: tuple[str, ...]
    truth: Array
    originals: Sequence[View]
    staged: Sequence[View] = ()
    # Rendered plants have no weight. They teach only that the view must not change the answer.
    rendered_above: Sequence[View] = ()
    rendered: Sequence[View] = ()
    varieties: Sequence[str] = ()  # of each plant

    def only(self, plants: Array) -> "Evidence":
        chosen = set(plants.tolist())
        originals, staged = (
            [v for v in views if v.plant in chosen] for views in (self.originals, self.staged)
        )
        return replace(self, originals=originals, staged=staged)

    def targets(self) -> Array:
        """Log truth, then for each variety the plant's volume, doubled if it is of that variety.

        Being asked for the variety as well makes a network find what tells them apart, although
        the variety is never an input.
        """
        plants = [view.plant for view in self.originals]
        names = sorted({self.varieties[plant] for plant in plants}) if self.varieties else []
        hints = np.zeros((len(self.truth), len(names) if 1 < len(names) <= _MOST_VARIETIES else 0))
        if hints.size:
            is_variety = np.equal.outer(np.array(self.varieties, object)[plants], names)
            volume = volume_prior([view.features for view in self.originals])
            hints[plants] = volume + np.log(2) * is_variety.astype(float)
        return np.hstack([np.log(self.truth), hints])


def fit_weight_model(evidence: Evidence, architecture: str) -> tuple[WeightModel, float]:
    """The model, and its inner cross-validated RMSE on the plants as they were really seen."""
    borrowed: list[tuple[Features, Array]] = []
    if evidence.rendered:
        teacher, _ = _fit(evidence, "gaussian-process", [], rounds=1)
        logs, _ = teacher.outputs([view.features for view in evidence.rendered_above])
        owners = np.array([view.plant for view in evidence.rendered_above])
        labels = {plant: logs[owners == plant].mean(axis=0) for plant in set(owners.tolist())}
        views = [*evidence.rendered_above, *evidence.rendered]
        borrowed = [(view.features, labels[view.plant]) for view in views if view.plant in labels]
    return _fit(evidence, architecture, borrowed, _ROUNDS)


def preferred(rmse: Mapping[str, float]) -> str:
    """DE-BP, unless another beats it by over 5 %."""
    best = min(rmse, key=lambda name: rmse[name])
    return best if rmse[best] < 0.95 * rmse["de-bp"] else "de-bp"


def _fit(
    evidence: Evidence, architecture: str, borrowed: list[tuple[Features, Array]], rounds: int
) -> tuple[WeightModel, float]:
    rng = np.random.default_rng(0)
    rows, plants, logs = _training_rows(evidence, borrowed, rng)
    real = plants >= 0

    names = [name for name in max(rows, key=len) if name != "elevation"]
    raw = table(rows, names)
    scale = np.nanstd(raw[real], axis=0) + 0.01
    scale[names.index("size")] /= _SIZE_EMPHASIS
    density = logs - volume_prior(rows)
    arrays = {
        "lowest": np.nanmin(raw, axis=0),
        "highest": np.nanmax(raw, axis=0),
        "mean": np.nanmean(raw[real], axis=0),
        "scale": scale,
        "offset": density.mean(axis=0),
        "spread": np.array(0.33),
    }
    x, y = scaled_inputs(arrays, raw), (density - arrays["offset"]) / arrays["spread"]
    jitter = np.array(
        [_COLOUR_JITTER if name.startswith("colour") else _SHAPE_JITTER for name in names] + [0]
    )
    # Grams matter more on a large head.
    importance = np.exp(logs[:, 0] / 3)
    importance /= importance.mean()

    members: list[Arrays] = []
    held_out = np.zeros_like(y)
    for _ in range(rounds):
        folds = np.append(rng.permutation(len(evidence.truth)) % _FOLDS, -1)[plants]
        for fold in range(_FOLDS):
            seen = folds != fold
            noisy = x[seen] + jitter * rng.normal(size=x[seen].shape)
            fitted = regression.fit(
                architecture, noisy, y[seen], importance[seen], _RECIPE, len(members)
            )
            members.append(fitted)
            held_out[~seen] += REGRESSORS[architecture](members[-1], x[~seen]) / rounds

    errors = ((y - held_out) * arrays["spread"])[real, : len(evidence.traits)]
    arrays |= _intervals(error_terms(rows)[real], errors) | dict(regression.average(members))
    grams = (np.exp(logs[real, 0]) * np.expm1(-errors[:, 0]))[: len(evidence.originals)]
    card = ModelCard(
        name="lettuce-weight",
        crop="lettuce",
        architecture=architecture,
        classes=evidence.traits,
        inputs=tuple(names),
        valid_range=_valid_range(evidence),
        licence="Apache-2.0",
        command="",
    )
    return WeightModel(card, arrays), float(np.sqrt(np.mean(grams**2)))


def _training_rows(
    evidence: Evidence, borrowed: list[tuple[Features, Array]], rng: np.random.Generator
) -> tuple[list[Features], Array, Array]:
    """Features, plant numbers (-1 if rendered) and log targets. The untouched originals lead."""
    originals = len(evidence.originals)
    repeats = max(_ORIGINAL_REPEATS, (_FEWEST_ROWS - len(evidence.staged)) // originals)
    views = [*evidence.originals] * repeats + [*evidence.staged]
    rows = [view.features for view in views] + [features for features, _ in borrowed]
    for i in originals + np.flatnonzero(rng.random(len(rows) - originals) < _COLOURLESS_SHARE):
        rows[i] = _colourless(rows[i])
    plants = [view.plant for view in views]
    logs = np.vstack([evidence.targets()[plants], *(label for _, label in borrowed)])
    return rows, np.array(plants + [-1] * len(borrowed)), logs


def _colourless(features: Features) -> Features:
    return {name: value for name, value in features.items() if not name.startswith("colour")}


def _intervals(terms: Array, errors: Array) -> dict[str, Array]:
    fits = [
        GammaRegressor(alpha=1e-3, max_iter=500).fit(terms[:, 1:], np.abs(error) + 0.01)
        for error in errors.T
    ]
    error = np.array([[fit.intercept_, *fit.coef_] for fit in fits]).T
    low, high = np.quantile(errors / np.exp(terms @ error), [0.05, 0.95], axis=0)
    return {"error": error, "quantiles": np.stack([0 * low, low, high], axis=1)}


def seen_range(plants: Sequence[Features]) -> dict[str, tuple[float, float]]:
    """The views and sizes of these plants, with a margin."""
    elevation, distance, size = table(plants, ["elevation", "distance", "size"]).T
    ranges = {
        "elevation": (elevation.min() - 5, min(elevation.max() + 5, 90)),
        "distance": (distance.min() * 0.85, distance.max() * 1.15),
        "size": (size.min() * 0.8, size.max() * 1.12),
    }
    ranges["weighed_elevation"] = ranges["elevation"]
    return {
        name: (round(float(low), 3), round(float(high), 3)) for name, (low, high) in ranges.items()
    }


def _valid_range(evidence: Evidence) -> dict[str, tuple[float, float]]:
    return seen_range([view.features for view in evidence.originals]) | (
        STAGED_RANGE if evidence.staged else {}
    )
