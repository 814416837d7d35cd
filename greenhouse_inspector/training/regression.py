"""Fits each kind of regressor with scikit-learn, and flattens it into plain arrays."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPRegressor

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.crops.lettuce.regressors import Arrays

# DE-BP is the BPNN behind two layers that lift the inputs to 64.
_HIDDEN = {"bpnn": (32, 16), "de-bp": (32, 64, 32, 16)}


@dataclass(frozen=True)
class Recipe:
    rate: float
    batch: int
    epochs: int
    decay: float
    ridge: float


def fit(architecture: str, x: Array, y: Array, weights: Array, recipe: Recipe, seed: int) -> Arrays:
    """`y` is (rows, outputs), with zero mean."""
    target = y[:, 0] if y.shape[1] == 1 else y
    if architecture == "linear":
        line = Ridge(alpha=recipe.ridge).fit(x, y, weights)
        return _layers([np.atleast_2d(line.coef_).T], [np.atleast_1d(line.intercept_)])
    if architecture == "random-forest":
        forest = RandomForestRegressor(
            40,
            max_features=0.4,
            min_samples_leaf=1 + len(x) // 1500,
            max_samples=min(len(x), 2000),
            random_state=seed,
        )
        return _trees(forest.fit(x, target, weights))
    if architecture == "gaussian-process":
        gamma = 0.25 / x.var(axis=0).sum()
        basis = Nystroem(gamma=gamma, n_components=min(len(x), 250), random_state=seed).fit(x)
        ridge = Ridge(alpha=recipe.ridge / 200, fit_intercept=False).fit(
            basis.transform(x), y, weights
        )
        dual = basis.normalization_.T @ np.atleast_2d(ridge.coef_).T
        return {"centres": basis.components_, "gamma": np.array(gamma), "dual": dual}
    network = MLPRegressor(
        hidden_layer_sizes=_HIDDEN[architecture],
        alpha=recipe.decay,
        batch_size=min(recipe.batch, len(x)),
        learning_rate_init=recipe.rate,
        max_iter=recipe.epochs,
        n_iter_no_change=recipe.epochs,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(x.astype(np.float32), target.astype(np.float32), weights.astype(np.float32))
    return _layers(network.coefs_, network.intercepts_)


def average(members: Sequence[Arrays]) -> Arrays:
    """One regressor that answers with the mean of several of the same kind."""
    if "roots" in members[0]:
        return _joined_trees(members)
    joined = {
        name: np.concatenate([np.atleast_1d(m[name]) for m in members]) for name in members[0]
    }
    if "dual" in joined:
        gamma = np.concatenate([np.full(len(m["dual"]), m["gamma"]) for m in members])
        return joined | {"gamma": gamma, "dual": joined["dual"] / len(members)}
    return joined


def _layers(weights: Sequence[Array], biases: Sequence[Array]) -> Arrays:
    named = {f"weights_{i}": w for i, w in enumerate(weights)} | {
        f"bias_{i}": b for i, b in enumerate(biases)
    }
    # Decay leaves denormal numbers behind, which are very slow to multiply.
    return {
        name: np.where(np.abs(a) < 1e-7, 0, a).astype(np.float32)[None] for name, a in named.items()
    }


def _trees(forest: RandomForestRegressor) -> Arrays:
    trees = []
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        itself, leaf = np.arange(tree.node_count), tree.children_left < 0
        trees.append(
            {
                "roots": np.zeros(1, int),
                "depth": np.array(tree.max_depth),
                "left": np.where(leaf, itself, tree.children_left),
                "right": np.where(leaf, itself, tree.children_right),
                "feature": np.maximum(tree.feature, 0),
                "threshold": tree.threshold,
                "value": tree.value[:, :, 0],
            }
        )
    return _joined_trees(trees)


def _joined_trees(parts: Sequence[Arrays]) -> Arrays:
    starts = np.cumsum([0] + [len(part["left"]) for part in parts[:-1]])
    joined = {
        name: np.concatenate([part[name] for part in parts])
        for name in ("feature", "threshold", "value")
    }
    for name in ("roots", "left", "right"):
        joined[name] = np.concatenate(
            [part[name] + start for part, start in zip(parts, starts, strict=True)]
        )
    return joined | {"depth": np.array(max(int(part["depth"]) for part in parts))}
