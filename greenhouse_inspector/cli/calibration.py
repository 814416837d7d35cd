"""`greenhouse calibrate` and `greenhouse recompute`."""

import shlex
from datetime import datetime, timezone
from itertools import groupby
from pathlib import Path

from greenhouse_inspector.cli.output import emit, note, print_table
from greenhouse_inspector.core.durable import whole_folder
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.model_card import DataSource
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.records.export import write_csv
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.training import calibration
from greenhouse_inspector.training.plots import plot_agreement
from greenhouse_inspector.training.scores import errors
from greenhouse_inspector.training.weighings import read_weighings


def calibrate(sheet: Path, workspace: Workspace, weight_model: Path | None, as_json: bool) -> bool:
    """Whether every row was used."""
    weighings, store = read_weighings(sheet), Store(workspace.database, create=False)
    model = _current_model(workspace, weight_model)
    with blaming(sheet):
        plants, problems = calibration.match(weighings, store.observations())
        for problem in problems:
            note(f"{sheet}, {problem}")
        result = calibration.calibrate(model, plants)
    scores = {
        "before": errors(result.truth, result.before),
        "after": errors(result.truth, result.after),
    }
    name = datetime.now(timezone.utc).strftime("%Y%m%d-%H%M%S-%f")
    plot = output_folder(workspace.calibrations) / f"{name}.png"
    plot_agreement(
        {
            "before": (result.truth, result.before, "g"),
            "after, held out": (result.truth, result.after, "g"),
        },
        plot,
    )
    kept = result.model if result.better else calibration.confirmed(model, plants)
    described = {
        "data": (*kept.card.data, DataSource(name=sheet.name, credit="this site")),
        "scores": scores,
        "command": shlex.join(["greenhouse", "calibrate", sheet.name]),
    }
    with whole_folder(workspace.calibrations / name) as folder:
        WeightModel(kept.card.model_copy(update=described), kept.arrays).save(folder)
    if as_json:
        emit(scores | {"adopted": result.better})
    else:
        rows = [(when, s["n"], s["rmse"], s["mape"], s["r2"]) for when, s in scores.items()]
        print_table(
            ["", "plants", "RMSE (g)", "MAPE (%)", "R²"],
            rows,
            "Error on plants left out of the fit",
        )
    verdict = (
        "Adopted. 'greenhouse recompute' applies it to stored patrols."
        if result.better
        else "No better, so the weights stay as they are."
    )
    note(f"{verdict} The plot is {plot}")
    return not problems


def recompute(workspace: Workspace, weight_model: Path | None) -> None:
    store, model = Store(workspace.database, create=False), _current_model(workspace, weight_model)
    captures = 0
    for _, group in groupby(store.observations(), lambda one: (one.capture, one.crop)):
        store.add(model.weigh(list(group)), current=True)
        captures += 1
    write_csv(store.observations(), TRAITS, workspace.table)
    note(
        f"{captures} captures now have weights from model "
        f"{model.card.version}. The earlier values are kept."
    )


def _current_model(workspace: Workspace, chosen: Path | None) -> WeightModel:
    return WeightModel.load(chosen or LettuceSettings().calibrated_in(workspace).weight_model)
