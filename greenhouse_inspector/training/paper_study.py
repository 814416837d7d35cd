"""The paper's study: Pearson screening, then four models on three sets of inputs, five-fold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS
from greenhouse_inspector.crops.lettuce.traits import INDICES
from greenhouse_inspector.training import regression
from greenhouse_inspector.training.scores import errors
from greenhouse_inspector.training.weighed_set import WeighedSet

MORPHOLOGY = [
    "height",
    "crown_width",
    "mean_height",
    "mean_width",
    "projected_area",
    "point_count",
    "hull_volume",
]
_EPOCHS = {"linear": 1, "random-forest": 1, "bpnn": 500, "de-bp": 600}
_INDICES_KEPT = 5


def folds(count: int) -> list[tuple[Array, Array]]:
    return list(KFold(5, shuffle=True, random_state=0).split(np.arange(count)))


def correlations(plants: WeighedSet) -> dict[str, float]:
    names = [*MORPHOLOGY, *(trait.name for trait in INDICES)]
    return dict(
        zip(
            names,
            _pearson(_columns(plants, names), plants.measured("fresh_weight")).round(3).tolist(),
            strict=True,
        )
    )


def paper_models(plants: WeighedSet) -> Iterator[dict[str, Any]]:
    weight = plants.measured("fresh_weight")
    shape, indices = (
        _columns(plants, MORPHOLOGY),
        _columns(plants, [trait.name for trait in INDICES]),
    )
    for architecture, epochs in _EPOCHS.items():
        recipe = regression.Recipe(rate=0.01, batch=32, epochs=epochs, decay=0.0, ridge=1e-6)
        for inputs in ("morphology", "indices", "both"):
            estimate = np.empty_like(weight)
            for seen, unseen in folds(len(weight)):
                # Screened inside the fold, so the choice never sees the plants that score it.
                colour = indices[
                    :, np.argsort(-_pearson(indices[seen], weight[seen]))[:_INDICES_KEPT]
                ]
                x = {"morphology": shape, "indices": colour, "both": np.hstack([shape, colour])}[
                    inputs
                ]
                x = StandardScaler().fit(x[seen]).transform(x)
                mean, spread = weight[seen].mean(), weight[seen].std()
                y = (weight[seen, None] - mean) / spread
                fitted = regression.fit(architecture, x[seen], y, np.ones(len(y)), recipe, seed=0)
                estimate[unseen] = REGRESSORS[architecture](fitted, x[unseen])[:, 0] * spread + mean
            yield {"model": architecture, "inputs": inputs} | errors(weight, estimate)


def _columns(plants: WeighedSet, names: list[str]) -> Array:
    """A withheld index counts as zero, which is no colour at all."""
    return np.column_stack([np.nan_to_num(plants.observed(name)) for name in names])


def _pearson(columns: Array, weight: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nan_to_num(np.corrcoef(columns.T, weight)[-1, :-1]))
