"""`greenhouse demo`: a patrol in simulation, scored against the simulator's truth."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from greenhouse_inspector.cli.demo_runs import Run, in_one_process, through_ros
from greenhouse_inspector.cli.output import RecordPrinter, emit, following, note
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import Site, read_site, split_slot
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.processes import require_ros, ros_available
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.reading import of_patrol
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import patrol_order
from greenhouse_inspector.sim.orchard_scores import fruit_scores, tree_scores
from greenhouse_inspector.sim.scene import check_size, sow
from greenhouse_inspector.sim.season import age_of, dated, earlier_patrols, in_season
from greenhouse_inspector.sim.trees import plant_trees

NAVIGATOR = "built-in stand-in for Nav2"
_MEASURED = {"height", "crown_width", "fresh_weight"}
_SHOWN = 16


class Result(NamedTuple):
    run: Run
    plants: list[Observation]
    summary: dict[str, Any]


def demo(
    settings: NodeSettings, sim: str, stops: int | None, days: int, use_ros: bool, as_json: bool
) -> bool:
    """Whether every stop was done, with nothing touched."""
    if sim == "gazebo":
        require_ros()
    ros = use_ros and ros_available()
    lacking = ", as ROS 2 is not installed" * use_ros
    note("Running through the ROS 2 nodes." if ros else f"Running in one process{lacking}.")
    run, plants, summary = simulate(settings, sim if ros else None, stops, days)
    printer = RecordPrinter(as_json)
    printer.add(plants if as_json or stops else plants[:_SHOWN])
    printer.flush()
    if as_json:
        emit({"ros": ros} | summary)
    _tell(summary, run, Workspace(settings.data))
    return summary["stops_done"] == summary["stops"] and not run.contact


def simulate(settings: NodeSettings, sim: str | None, stops: int | None, days: int = 1) -> Result:
    """Through the nodes if `sim` is named. It aims at `stops` plants, or else surveys."""
    site, workspace, seed = read_site(settings.site), Workspace(settings.data), settings.sim.seed
    check_size(site)
    store = Store(workspace.database)
    _refuse_real_data(store, workspace)
    if days > 1 and store.captures():
        raise InputError(f"{workspace.root} holds an earlier demo's crop; choose another --out")
    if (
        (before := store.benches())
        and before.keys() != {bench.name for bench in site.benches}
        and site.has_trees
    ):
        raise InputError(f"{workspace.root} holds a demo of another site; choose another --out")
    site = in_season(site) if days > 1 else site
    write_yaml(site, workspace.simulated_site)
    settings = settings.model_copy(update={"site": workspace.simulated_site})
    store.set_benches(site.benches)
    slots = patrol_order(site)[:stops]
    route, unseen = plan(
        Orders(mode="single", slots=tuple(slots)) if stops else Orders(), site, settings
    )
    with following() as show:
        if sim:
            run = through_ros(settings, sim, route, store, show)
        else:
            run = in_one_process(settings, site, route, store, show)
    plants = _plants(store, run, aimed=bool(stops))
    if days > 1:
        _fill_earlier_days(store, workspace, site, run, days, seed)
    export(store, workspace.table)
    summary = _score(site, seed, slots, plants, run) | {"unseen": unseen}
    if site.has_trees:
        trees = [tree for tree, _ in plant_trees(site, seed)]
        fruit = [one for one in store.observations(run.patrol) if one.crop == "apple"]
        summary |= tree_scores(trees, plants) | fruit_scores(trees, fruit)
        plants += sorted(fruit, key=lambda one: -len(one.traits))
    return Result(run, plants, summary)


def _fill_earlier_days(
    store: Store, workspace: Workspace, site: Site, run: Run, days: int, seed: int
) -> None:
    survey = list(store.observations(run.patrol))
    write_yaml(site := dated(site, age_of(survey)), workspace.simulated_site)
    store.set_benches(site.benches)
    for patrol, found in earlier_patrols(survey, days, seed):
        store.add(found)
        store.add_stops(
            one.model_dump() | {"patrol": patrol, "robot": "sim"} for one in run.outcomes
        )


def _refuse_real_data(store: Store, workspace: Workspace) -> None:
    if store.revision() and not workspace.simulated_site.exists():
        raise InputError(
            f"{workspace.root} holds results that are not a demo's; choose another --out"
        )


def _plants(store: Store, run: Run, aimed: bool) -> list[Observation]:
    """The aimed plants, or each plant's best view with the traits of all its views."""
    found = {(one.capture, one.crop, one.index): one for one in store.observations(run.patrol)}
    if aimed:
        at = {(capture, one.stop) for one in run.outcomes for capture in one.captures}
        return [one for one in found.values() if (one.capture, one.slot) in at]
    rows = sorted(of_patrol(store, run.patrol), key=lambda row: split_slot(row["slot"] or "") or ())
    return [
        replace(
            found[row["capture"], row["crop"], row["index"]],
            traits={name: Value(**trait) for name, trait in row["traits"].items()},
            flags=tuple(row["flags"]),
        )
        for row in rows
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
    if summary.get("diameter_rmse"):
        note(
            "{classes_right} trees are in the right size class. {fruit_counted} of "
            "{fruit_grown} apples were counted and {fruit_measured} measured, ".format(**summary)
            + f"with a diameter RMSE of {summary['diameter_rmse'] * 1000:.1f} mm."
        )
        note(f"For the spray volumes: greenhouse prescribe spray.csv --data {workspace.root}")
    note(f"Every plant is in {workspace.table}, and pictures are in {workspace.overlays}")
    note(f"To see it all: greenhouse console --data {workspace.root} --sim")
