"""`greenhouse evaluate lettuce`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from greenhouse_inspector.cli import output
from greenhouse_inspector.cli.output import note
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.training import paper_study, plots, weight_study
from greenhouse_inspector.training.lettuce_scores import LETTUCE, average_precision
from greenhouse_inspector.training.picture_scores import LOWEST_SCORE
from greenhouse_inspector.training.scores import errors
from greenhouse_inspector.training.sets.reading import read_set
from greenhouse_inspector.training.weighed_set import read_weighed_set

_TITLES = {
    "correlation": "Pearson's r with fresh weight",
    "paper": "The paper's models and inputs, five-fold (RMSE in g, MAPE in %)",
    "models": "This project's features, nested five-fold (RMSE in g, MAPE in %)",
    "accuracy": "The default model on held-out plants (MAPE and interval coverage in %)",
    "views": "Change in one plant's weight with the view (%)",
    "packed": "Heads of 150 g or more, packed at 200 mm and seen from 40 degrees",
    "calibration": "A new variety, before and after calibrating on 20 plants",
    "segmenter": "The segmenter on held-out pictures",
}


def report(study: str, rows: Iterable[dict[str, Any]], as_json: bool) -> list[dict[str, Any]]:
    return output.report(study, rows, as_json, _TITLES[study])


def evaluate_weights(sheet: Path, out: Path, staged: bool, as_json: bool) -> bool:
    plants = read_weighed_set(sheet)
    for problem in plants.unusable:
        note(problem)
    correlations = paper_study.correlations(plants)
    report("correlation", ({"trait": name, "r": r} for name, r in correlations.items()), as_json)
    plots.plot_study(
        correlations,
        report("paper", paper_study.paper_models(plants), as_json),
        out / "paper-study.png",
    )

    evidence = plants.evidence(staged)
    held_out = weight_study.cross_validate(evidence)
    originals = [(view.plant, view.features) for view in evidence.originals]
    estimates = {name: models.predict(originals) for name, models in held_out.items()}
    weight, default = evidence.truth[:, 0], estimates["default"]
    report(
        "models",
        ({"model": name} | errors(weight, found[:, 0, 0]) for name, found in estimates.items()),
        as_json,
    )
    report("accuracy", weight_study.accuracy(plants, evidence, default), as_json)
    panels = {"fresh weight, held out": (weight, default[:, 0, 0], "g")}
    for trait in ("height", "diameter"):
        if (known := np.isfinite(plants.measured(trait))).sum() > 1:
            panels[trait] = plants.measured(trait)[known], plants.observed(trait)[known], "mm"
    plots.plot_agreement(panels, out / "agreement.png")
    if evidence.staged:
        report("views", weight_study.view_changes(plants, held_out["default"]), as_json)
        report("packed", weight_study.packed_bench(plants, held_out["default"]), as_json)
    report("calibration", weight_study.new_varieties(plants, evidence, default[:, 0, 0]), as_json)
    note(f"Plots are in {out}")
    return not plants.unusable


def segmenter_scores(folders: Sequence[Path], model: Path | None) -> list[dict[str, Any]]:
    """Through the run-time code, refinement included."""
    settings = LettuceSettings(min_score=LOWEST_SCORE)
    measurer = Measurer(settings.model_copy(update={"segmenter": model or settings.segmenter}))
    rows = []
    for folder in folders:
        if not (held_out := read_set(folder, LETTUCE).held_out):
            raise InputError(f"{folder}: too few pictures to hold any out")
        rows.append({"set": folder.name} | average_precision(held_out, measurer.outlines))
    return rows
