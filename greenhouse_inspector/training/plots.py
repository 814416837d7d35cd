"""Plots of estimates against measurements."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.training.scores import errors


def plot_agreement(panels: Mapping[str, tuple[Array, Array, str]], path: Path) -> None:
    """Each panel is measured and estimated values in kilograms or metres, shown in g or mm."""
    figure = Figure(figsize=(4.2 * len(panels), 4.4), layout="constrained")
    for place, (title, (truth, estimate, unit)) in enumerate(panels.items(), 1):
        axes, scores = figure.add_subplot(1, len(panels), place), errors(truth, estimate)
        top = 1050 * max(truth.max(), estimate.max())
        axes.plot([0, top], [0, top], color="grey", linewidth=1)
        axes.scatter(1000 * truth, 1000 * estimate, s=14, alpha=0.7, color="#2e7d32")
        axes.set(
            xlim=(0, top),
            ylim=(0, top),
            aspect="equal",
            xlabel=f"measured ({unit})",
            ylabel=f"estimated ({unit})",
        )
        axes.set_title(
            f"{title}\nRMSE {scores['rmse']:.1f} {unit}, MAPE "
            f"{scores['mape']} %, R² {scores['r2']}",
            fontsize=10,
        )
    _save(figure, path)


def plot_study(
    correlations: Mapping[str, float], models: Sequence[Mapping[str, Any]], path: Path
) -> None:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    left, right = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    left.barh(list(correlations)[::-1], list(correlations.values())[::-1], color="#2e7d32")
    left.set(xlabel="Pearson's r with fresh weight", xlim=(-1, 1))
    names = list(dict.fromkeys(row["model"] for row in models))
    for shift, inputs in enumerate(dict.fromkeys(row["inputs"] for row in models)):
        rmse = [row["rmse"] for row in models if row["inputs"] == inputs]
        right.bar_label(
            right.bar(np.arange(len(names)) + (shift - 1) * 0.27, rmse, 0.27, label=inputs),
            fmt="%.0f",
        )
    right.set_xticks(range(len(names)), names)
    right.set(ylabel="five-fold RMSE (g)")
    right.margins(y=0.25)
    right.legend(ncols=3)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=110)
