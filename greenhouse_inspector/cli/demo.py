"""`greenhouse demo`: a patrol in simulation, scored against the simulator's truth."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from greenhouse_inspector.cli.demo_runs import Run, in_one_process, through_ros
from greenhouse_inspector.cli.output import PlantPrinter, emit, following, note
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.processes import require_ros, ros_available
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.reading import of_patrol
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import patrol_order
from greenhouse_inspector.sim.scene import check_size, sow
from greenhouse_inspector.sim.season import earlier_patrols, in_season

NAVIGATOR = "built-in stand-in for Nav2"
_MEASURED = {"height", "crown_width", "fresh_weight"}
_SHOWN = 16


def demo(
    settings: NodeSettings, sim: str, stops: int | None, days: int, use_ros: bool, as_json: bool
) -> bool:
    """Whether every stop was done. With `stops`, it aims at so many plants, or else surveys."""
    site, workspace = read_site(settings.site), Workspace(settings.data)
    check_size(site)
    if sim == "gazebo":
        require_ros()
    store = Store(workspace.database)
    _refuse_real_data(store, workspace)
    site = in_season(site, date.today()) if days > 1 else site
    write_yaml(site, workspace.simulated_site)
    settings = settings.model_copy(update={"site": workspace.simulated_site})
    store.set_benches(site.benches)
    slots = patrol_order(site)[:stops]
    orders = Orders(mode="single", slots=tuple(slots)) if stops else Orders()
    route, unseen = plan(orders, site, settings)
    ros = use_ros and ros_available()
    lacking = ", as ROS 2 is not installed" * use_ros
    note("Running through the ROS 2 nodes." if ros else f"Running in one process{lacking}.")
    with following() as show:
        if ros:
            run = through_ros(settings, sim, route, store, show)
        else:
            run = in_one_process(settings, site, route, store, show)
    plants = _plants(store, run, aimed=bool(stops))
    for patrol, found in earlier_patrols(
        list(store.observations(run.patrol)), days, settings.sim.seed
    ):
        store.add(found)
        store.add_stops(
            one.model_dump() | {"patrol": patrol, "robot": "sim"} for one in run.outcomes
        )
    export(store, workspace.table)
    printer = PlantPrinter(as_json)
    printer.add(plants if as_json or stops else plants[:_SHOWN])
    printer.flush()
    summary = {"ros": ros, **_score(site, settings.sim.seed, slots, plants, run), "unseen": unseen}
    if as_json:
        emit(summary)
    _tell(summary, run, workspace)
    return summary["stops_done"] == summary["stops"] and not run.contact


def _refuse_real_data(store: Store, workspace: Workspace) -> None:
    if store.revision() and not workspace.simulated_site.exists():
        raise InputError(
            f"{workspace.root} holds results that are not a demo's; choose another --out"
        )


def _plants(store: Store, run: Run, aimed: bool) -> list[Observation]:
    """The aimed plants, or each plant's best view with the traits of all its views."""
    found = {(one.capture, one.index): one for one in store.observations(run.patrol)}
    if aimed:
        at = {(capture, one.stop) for one in run.outcomes for capture in one.captures}
        return [one for one in found.values() if (one.capture, one.slot) in at]
    return [
        replace(
            found[row["capture"], row["index"]],
            traits={name: Value(**trait) for name, trait in row["traits"].items()},
            flags=tuple(row["flags"]),
        )
        for row in of_patrol(store, run.patrol)
    ]


def _score(
    site: Site, seed: int, slots: Sequence[str], plants: Sequence[Observation], run: Run
) -> dict[str, object]:
    truth = {plant.slot: plant for plant, _ in sow(site, seed)}
    measured = [
        (p, truth[p.slot]) for p in plants if p.slot in truth and p.traits.keys() >= _MEASURED
    ]

    def rmse(name: str) -> float | None:
        errors = [float(one.traits[name].value) - getattr(plant, name) for one, plant in measured]
        return math.hypot(*errors) / math.sqrt(len(errors)) if errors else None

    return {
        "stops": len(run.outcomes),
        "stops_done": sum(outcome.outcome == "done" for outcome in run.outcomes),
        "plants_expected": sum(slot in truth for slot in slots),
        "plants_measured": len(measured),
        "robot_seconds": round(run.seconds, 1),
        "height_rmse": rmse("height"),
        "width_rmse": rmse("crown_width"),
        "navigator": NAVIGATOR,
        "contact": run.contact,
    }


def _tell(summary: dict[str, Any], run: Run, workspace: Workspace) -> None:
    for outcome in (outcome for outcome in run.outcomes if outcome.outcome != "done"):
        note(f"{outcome.stop}: {outcome.reason}")
    if unseen := summary["unseen"]:
        note(f"No view can see these slots well: {' '.join(unseen)}")
    if run.contact is not None:
        note("The robot touched something." if run.contact else "The robot touched nothing.")
    note(
        "{stops_done} of {stops} stops done, and {plants_measured} of {plants_expected} plants "
        "measured, in {robot_seconds:.0f} s of robot time with the {navigator}.".format(**summary)
    )
    height, width = summary["height_rmse"], summary["width_rmse"]
    if height is not None:
        note(
            f"Against the simulator's truth: height RMSE {height * 1000:.1f} mm, "
            f"width RMSE {width * 1000:.1f} mm."
        )
    note(f"Every plant is in {workspace.table}, and pictures are in {workspace.overlays}")
    note(f"To see it all: greenhouse console --data {workspace.root} --sim")
