"""The two ways in which the demo runs its patrol."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.nodes.graph import INSPECTION, ROBOTS
from greenhouse_inspector.nodes.processes import Graph, private_domain
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Status
from greenhouse_inspector.robot.route import Route

OnStatus = Callable[[Status], None]


class Run(NamedTuple):
    patrol: str
    outcomes: list[Outcome]
    seconds: float
    contact: bool | None = None  # only Gazebo can tell


def through_ros(
    settings: NodeSettings, sim: str, route: Route, store: Store, show: OnStatus
) -> Run:
    from std_msgs.msg import Bool

    from greenhouse_inspector.nodes.operator import operator

    nodes, given = (*ROBOTS[sim], *INSPECTION), settings.parameters(exclude_unset=True)
    with (
        private_domain(),
        Graph(nodes, given, settings.data / "logs") as graph,
        operator() as client,
    ):
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        started = client.sim_seconds()
        outcomes = client.patrol(Orders(route=route), show, graph.check).outcomes
        seconds, patrol = client.sim_seconds() - started, outcomes[0].patrol
        captures = {capture for outcome in outcomes for capture in outcome.captures}

        def all_stored() -> bool:
            time.sleep(0.1)
            return captures <= store.captures(patrol) and len(store.stops(patrol)) == len(outcomes)

        client.wait(all_stored, "the recorder did not store every capture", graph.check, timeout=60)
        contact = client.latest(Bool, "sim/contact").data if sim == "gazebo" else None
    return Run(patrol, outcomes, seconds, contact)


def in_one_process(
    settings: NodeSettings, site: Site, route: Route, store: Store, show: OnStatus
) -> Run:
    from greenhouse_inspector.crops.lettuce.crop import Lettuce
    from greenhouse_inspector.sim.direct import DirectRobot
    from greenhouse_inspector.sim.world import World
    from greenhouse_inspector.vision.overlay import draw_overlay

    workspace, world = Workspace(settings.data), World(site, settings.sim.seed, settings)
    crop = Lettuce(settings.lettuce.calibrated_in(workspace))

    def keep(capture: Capture) -> None:
        write_capture(capture, folder := workspace.captures / str(capture.info.id))
        observations = crop.observe(replace(capture, source=str(folder.resolve())))
        store.add(observations)
        overlay = draw_overlay(capture.color, observations, capture.info.stop)
        write_picture(output_folder(workspace.overlays) / f"{capture.info.id}.jpg", overlay)

    journal = Journal.begin(workspace.patrols, route)
    patrol = DirectRobot(world, crop.aim_points, keep).patrol(journal, settings)
    patrol.on_status = show
    patrol.on_outcome = lambda one: store.add_stops([one.model_dump() | {"robot": settings.robot}])
    patrol.run()
    return Run(journal.patrol, list(journal.outcomes.values()), world.seconds)
