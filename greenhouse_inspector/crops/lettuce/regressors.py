"""Fitted regressors as plain arrays, evaluated with NumPy alone."""

from collections.abc import Callable, Mapping

import numpy as np

from greenhouse_inspector.core.arrays import Array

Arrays = Mapping[str, Array]


def _network(arrays: Arrays, inputs: Array) -> Array:
    """Dense ReLU layers; with one layer it is linear. The first axis runs over the ensemble."""
    layers = sum(name.startswith("weights_") for name in arrays)
    values = inputs.astype(np.float32)
    for layer in range(layers):
        values = values @ arrays[f"weights_{layer}"] + arrays[f"bias_{layer}"][:, None]
        values = np.maximum(values, 0) if layer + 1 < layers else values
    return np.asarray(values.mean(axis=0), float)


def _forest(arrays: Arrays, inputs: Array) -> Array:
    """All trees descend together. A leaf leads to itself."""
    nodes = np.tile(arrays["roots"], (len(inputs), 1))
    rows = np.arange(len(inputs))[:, None]
    inputs = inputs.astype(np.float32)
    for _ in range(int(arrays["depth"])):
        left = inputs[rows, arrays["feature"][nodes]] <= arrays["threshold"][nodes]
        nodes = np.where(left, arrays["left"][nodes], arrays["right"][nodes])
    return np.asarray(arrays["value"][nodes].mean(axis=1))


def _kernel(arrays: Arrays, inputs: Array) -> Array:
    """The mean of a Gaussian process, on a subset of its training rows."""
    centres = arrays["centres"]
    squared = (inputs**2).sum(axis=1)[:, None] - 2 * inputs @ centres.T + (centres**2).sum(axis=1)
    return np.asarray(np.exp(-arrays["gamma"] * squared) @ arrays["dual"])


REGRESSORS: dict[str, Callable[[Arrays, Array], Array]] = {
    "linear": _network,
    "random-forest": _forest,
    "bpnn": _network,
    "de-bp": _network,
    "gaussian-process": _kernel,
}
