"""`greenhouse calibrate` and `greenhouse recompute`."""

from pathlib import Path

from greenhouse_inspector.cli.output import emit, note, print_table
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.training import site_weights


def calibrate(sheet: Path, workspace: Workspace, weight_model: Path | None, as_json: bool) -> bool:
    """Whether every row was used."""
    store = Store(workspace.database, create=False)
    result = site_weights.adopt(sheet, store, workspace, weight_model)
    for problem in result.problems:
        note(f"{sheet}, {problem}")
    if as_json:
        emit(result.scores | {"adopted": result.adopted})
    else:
        rows = [(when, s["n"], s["rmse"], s["mape"], s["r2"]) for when, s in result.scores.items()]
        headings = ["", "plants", "RMSE (g)", "MAPE (%)", "R²"]
        print_table(headings, rows, "Error on plants left out of the fit")
    verdict = (
        "Adopted. 'greenhouse recompute' applies it to stored patrols."
        if result.adopted
        else "No better, so the weights stay as they are."
    )
    note(f"{verdict} The plot is {result.plot}")
    return not result.problems


def recompute(workspace: Workspace, weight_model: Path | None) -> None:
    store = Store(workspace.database, create=False)
    captures, version = site_weights.recompute(store, workspace, weight_model)
    note(
        f"{captures} captures now have weights from model {version}. The earlier values are kept, "
        "and 'greenhouse export' writes the new ones."
    )
