"""Calibrates a data folder's weight model on a grower's sheet, and weighs its plants again."""

import shlex
from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from greenhouse_inspector.core.durable import whole_folder
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.model_card import DataSource
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.records.reading import of_plant
from greenhouse_inspector.records.schema import analyses
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.training import calibration
from greenhouse_inspector.training.plots import plot_agreement
from greenhouse_inspector.training.scores import errors
from greenhouse_inspector.training.weighings import Weighing, read_weighings


class Adoption(NamedTuple):
    adopted: bool
    scores: dict[str, Any]
    problems: list[str]  # rows that were left out
    plot: Path


def adopt(sheet: Path, store: Store, workspace: Workspace, chosen: Path | None = None) -> Adoption:
    weighings = [_by_slot(store, weighing) for weighing in read_weighings(sheet)]
    model, first = _model(workspace, chosen), min(min(w.dates, default=date.min) for w in weighings)
    # Only the days around the weighing are read, however long the store is.
    recent = []
    if first > date(1971, 1, 1):
        since = datetime.combine(first - timedelta(days=7), time()).timestamp()
        recent.append(analyses.c.time.is_(None) | (analyses.c.time >= since))
    with blaming(sheet):
        plants, problems = calibration.match(weighings, store.observations(None, False, *recent))
        if problems and len(plants) < calibration.FEWEST_PLANTS:
            raise InputError(f"only {len(plants)} rows match a capture; {problems[0]}")
        result = calibration.calibrate(model, plants)
    estimates = {"before": result.before, "after": result.after}
    scores = {when: errors(result.truth, estimate) for when, estimate in estimates.items()}
    name = datetime.now(timezone.utc).strftime("%Y%m%d-%H%M%S-%f")
    panels = {"before": result.before, "after, held out": result.after}
    plot_agreement(
        {title: (result.truth, estimate, "g") for title, estimate in panels.items()},
        plot := output_folder(workspace.calibrations) / f"{name}.png",
    )
    kept = result.model if result.better else calibration.confirmed(model, plants)
    described = {
        "data": (*kept.card.data, DataSource(name=sheet.name, credit="this site")),
        "scores": scores,
        "command": shlex.join(["greenhouse", "calibrate", sheet.name]),
    }
    with whole_folder(workspace.calibrations / name) as folder:
        WeightModel(kept.card.model_copy(update=described), kept.arrays).save(folder)
    return Adoption(result.better, scores, problems, plot)


def recompute(store: Store, workspace: Workspace, chosen: Path | None = None) -> tuple[int, str]:
    """How many captures were weighed again, and the model's version."""
    model, captures = _model(workspace, chosen), 0
    stored = store.observations(None, False, analyses.c.revision <= store.revision())
    for _, group in groupby(stored, lambda one: (one.capture, one.crop)):
        found = list(group)
        if any(one.features for one in found):
            store.add(model.weigh(found), current=True)
            captures += 1
    return captures, model.card.version


def _model(workspace: Workspace, chosen: Path | None) -> WeightModel:
    return WeightModel.load(chosen or LettuceSettings().calibrated_in(workspace).weight_model)


def _by_slot(store: Store, weighing: Weighing) -> Weighing:
    """A row that gives a plant's id stands for the slot, and the day, where it was last weighed."""
    last = max(weighing.dates, default=date.max)
    for one in reversed(of_plant(store, weighing.plant)):
        day = datetime.fromisoformat(one["time"].replace("Z", "+00:00")).astimezone().date()
        if one["slot"] and "fresh_weight" in one["traits"] and day <= last:
            return replace(weighing, plant=one["slot"], dates=weighing.dates or {day})
    return weighing
