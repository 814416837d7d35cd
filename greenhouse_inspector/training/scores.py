"""How far estimates are from what was measured."""

import numpy as np
from sklearn import metrics

from greenhouse_inspector.core.arrays import Array


def errors(truth: Array, estimate: Array, factor: float = 1000.0) -> dict[str, float]:
    """RMSE is in the SI unit times `factor`: grams or millimetres by default."""
    return {
        "n": len(truth),
        "rmse": round(factor * float(metrics.root_mean_squared_error(truth, estimate)), 2),
        "r2": round(float(metrics.r2_score(truth, estimate)), 3),
        "mape": round(100 * float(metrics.mean_absolute_percentage_error(truth, estimate)), 1),
    }


def coverage(truth: Array, intervals: Array) -> float:
    """In per cent, for rows of value, low and high."""
    return round(100 * float(np.mean((intervals[:, 1] <= truth) & (truth <= intervals[:, 2]))), 1)
