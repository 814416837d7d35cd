"""`greenhouse demo`: a patrol in simulation, scored against the simulator's truth."""

import math
import time
from collections.abc import Callable, Sequence

from greenhouse_inspector.cli.output import PlantPrinter, emit, note, progress
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import read_capture, write_capture
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.nodes.graph import INSPECTION, SIMULATOR
from greenhouse_inspector.nodes.processes import Graph, private_domain, ros_available
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records.export import write_csv
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.journal import Outcome
from greenhouse_inspector.robot.patrol import Status
from greenhouse_inspector.robot.route import sample_order
from greenhouse_inspector.sim.scene import build_scene, check_size

NAVIGATOR = "built-in stand-in for Nav2"
OnStatus = Callable[[Status], None]
_MEASURED = {"height", "crown_width", "fresh_weight"}


def demo(settings: NodeSettings, stops: int, use_ros: bool, as_json: bool) -> bool:
    """Whether every stop was done."""
    site, workspace = read_site(settings.site), Workspace(settings.data)
    check_size(site)
    slots, store = sample_order(site, stops), Store(workspace.database)
    ros = use_ros and ros_available()
    note(
        "Running through the ROS 2 nodes."
        if ros
        else f"Running in one process{', as ROS 2 is not installed' * use_ros}."
    )
    with progress() as bar:
        task = bar.add_task("Starting", total=len(slots))

        def show(status: Status) -> None:
            bar.update(
                task,
                description=f"{status.state} {status.stop}",
                completed=status.stops_done + status.stops_failed,
            )

        outcomes, seconds = (_through_ros if ros else _in_one_process)(settings, slots, store, show)

    found = list(store.observations(outcomes[0].patrol))
    write_csv(store.observations(), TRAITS, workspace.table)
    aimed_at = {(outcome.capture, outcome.stop) for outcome in outcomes}
    aimed = [one for one in found if (one.capture, one.slot) in aimed_at]
    printer = PlantPrinter(as_json)
    printer.add(aimed)
    printer.flush()
    for outcome in outcomes:
        if outcome.outcome != "done":
            note(f"{outcome.stop}: {outcome.reason}")
    done = sum(outcome.outcome == "done" for outcome in outcomes)
    score = _score(site, settings.sim.seed, slots, aimed)
    if as_json:
        emit(
            {
                "ros": ros,
                "stops": len(slots),
                "stops_done": done,
                **score,
                "robot_seconds": round(seconds, 1),
                "navigator": NAVIGATOR,
            }
        )
    note(
        f"{done} of {len(slots)} stops done in {seconds:.0f} s of robot time, with the {NAVIGATOR}."
    )
    if (height := score["height_rmse"]) is not None and (width := score["width_rmse"]) is not None:
        note(
            f"Against the simulator's truth: height RMSE {height * 1000:.1f} mm, "
            f"width RMSE {width * 1000:.1f} mm."
        )
    note(
        f"All {len(found)} sightings are in {workspace.table}, and pictures in {workspace.overlays}"
    )
    return done == len(slots)


def _score(
    site: Site, seed: int, slots: Sequence[str], aimed: Sequence[Observation]
) -> dict[str, float | None]:
    truth = build_scene(site, seed).plants
    measured = [
        (one, truth[one.slot])
        for one in aimed
        if one.slot in truth and one.traits.keys() >= _MEASURED
    ]

    def rmse(name: str) -> float | None:
        errors = [float(one.traits[name].value) - getattr(plant, name) for one, plant in measured]
        return math.hypot(*errors) / math.sqrt(len(errors)) if errors else None

    expected = sum(slot in truth for slot in slots)
    return {
        "plants_expected": expected,
        "plants_measured": len(measured),
        "height_rmse": rmse("height"),
        "width_rmse": rmse("crown_width"),
    }


def _through_ros(
    settings: NodeSettings, slots: Sequence[str], store: Store, show: OnStatus
) -> tuple[list[Outcome], float]:
    from greenhouse_inspector.nodes.operator import operator

    nodes = (SIMULATOR, *INSPECTION)
    with (
        private_domain(),
        Graph(nodes, settings.parameters(exclude_unset=True), settings.data / "logs") as graph,
        operator() as client,
    ):
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        started = client.sim_seconds()
        _, outcomes = client.patrol(slots, "", show, graph.check)
        seconds = client.sim_seconds() - started
        captures = {outcome.capture for outcome in outcomes if outcome.capture}

        def all_stored() -> bool:
            time.sleep(0.1)
            patrol = outcomes[0].patrol
            return captures <= store.captures(patrol) and len(store.stops(patrol)) == len(outcomes)

        client.wait(all_stored, "the recorder did not store every capture", graph.check, timeout=60)
    return outcomes, seconds


def _in_one_process(
    settings: NodeSettings, slots: Sequence[str], store: Store, show: OnStatus
) -> tuple[list[Outcome], float]:
    from greenhouse_inspector.crops.lettuce.crop import Lettuce
    from greenhouse_inspector.robot.aiming import Aimer
    from greenhouse_inspector.robot.control import Control
    from greenhouse_inspector.robot.journal import Journal
    from greenhouse_inspector.robot.patrol import Patrol
    from greenhouse_inspector.robot.route import stop_for
    from greenhouse_inspector.sim.direct import DirectRobot
    from greenhouse_inspector.sim.world import World
    from greenhouse_inspector.vision.overlay import draw_overlay

    site, workspace = read_site(settings.site), Workspace(settings.data)
    world = World(site, settings.sim.seed)
    crop = Lettuce(settings.lettuce.calibrated_in(workspace))

    def keep(capture: Capture) -> None:
        write_capture(capture, folder := workspace.captures / str(capture.info.id))
        observations = crop.observe(read_capture(folder))
        store.add(observations)
        overlay = draw_overlay(capture.color, observations, capture.info.stop)
        write_picture(output_folder(workspace.overlays) / f"{capture.info.id}.jpg", overlay)

    robot = DirectRobot(world, crop.aim_points, keep)
    journal = Journal.begin(workspace.patrols, slots)
    arm = Aimer(robot, world.scara, site, settings.view, settings.arm)
    patrol = Patrol(
        robot,
        arm,
        robot,
        journal,
        Control(),
        settings.patrol,
        show,
        lambda o: store.add_stop(o.model_dump()),
    )
    patrol.run([stop_for(site.slot(name), site, world.scara, settings.view) for name in slots])
    return list(journal.outcomes.values()), world.seconds
