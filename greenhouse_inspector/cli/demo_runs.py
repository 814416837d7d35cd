"""The two ways in which the demo runs its patrol."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.nodes.graph import ROBOTS, inspection
from greenhouse_inspector.nodes.processes import Graph, private_domain
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.route import Route
from greenhouse_inspector.robot.status import Status

OnStatus = Callable[[Status], None]


class Run(NamedTuple):
    patrol: str
    outcomes: list[Outcome]
    seconds: float
    contact: bool | None = None  # only Gazebo can tell


def through_ros(
    settings: NodeSettings, sim: str, route: Route, store: Store, show: OnStatus
) -> Run:
    from greenhouse_interfaces.msg import PhenotypeArray
    from std_msgs.msg import Bool

    from greenhouse_inspector.nodes.operator import operator
    from greenhouse_inspector.nodes.qos import KEPT

    crops, given = settings.inspected(), settings.parameters(exclude_unset=True)
    nodes = (*ROBOTS[sim], *inspection(crops))
    with (
        private_domain(),
        Graph(nodes, given, settings.data / "logs") as graph,
        operator() as client,
    ):
        client.wait_for_nodes([node.name for node in nodes], graph.check)
        started, heard = client.sim_seconds(), client.collect(PhenotypeArray, "phenotypes", KEPT)
        outcomes = client.patrol(Orders(route=route), show, graph.check).outcomes
        seconds, patrol = client.sim_seconds() - started, outcomes[0].patrol
        captures = {capture for outcome in outcomes for capture in outcome.captures}

        def all_analysed() -> bool:
            time.sleep(0.1)
            answered = {(message.capture, message.crop) for message in list(heard)}
            return answered >= set(product(captures, crops)) and len(store.stops(patrol)) == len(
                outcomes
            )

        client.wait(all_analysed, "not every capture was analysed", graph.check, timeout=120)
        contact = client.latest(Bool, "sim/contact").data if sim == "gazebo" else None
        graph.stop(name for name in crops if name != "lettuce")  # they hand over what is left
        time.sleep(0.3)
        sent = {(m.capture, m.crop, one.index) for m in list(heard) for one in m.phenotypes}
        client.wait(
            lambda: store.count(patrol) >= len(sent),
            "the recorder did not store every record",
            timeout=60,
        )
    return Run(patrol, outcomes, seconds, contact)


def in_one_process(
    settings: NodeSettings, site: Site, route: Route, store: Store, show: OnStatus
) -> Run:
    from greenhouse_inspector.crops.lettuce.crop import Measurer
    from greenhouse_inspector.sim.direct import DirectRobot
    from greenhouse_inspector.sim.world import World
    from greenhouse_inspector.vision.overlay import draw_overlay, overlay_file

    workspace, world = Workspace(settings.data), World(site, settings.sim.seed, settings)
    crops = [(crop, Runs(crop)) for crop in map(settings.build, site.inspected)]

    def locate(capture: Capture) -> list[Array]:
        return next((c.aim_points(capture) for c, _ in crops if isinstance(c, Measurer)), [])

    def keep(capture: Capture) -> None:
        write_capture(capture, folder := workspace.captures / str(capture.info.id))
        capture = replace(capture, source=str(folder.resolve()))
        for crop, runs in crops:
            shown, settled = runs.add(capture, crop.observe(capture))
            store.add(settled)
            file = overlay_file(output_folder(workspace.overlays), capture.info.id, crop.name)
            write_picture(file, draw_overlay(capture, shown))

    journal = Journal.begin(workspace.patrols, route)
    patrol = DirectRobot(world, locate, keep).patrol(journal, settings)
    patrol.on_status = show
    patrol.on_outcome = lambda one: store.add_stops([one.model_dump() | {"robot": settings.robot}])
    patrol.run()
    for _, runs in crops:
        store.add(runs.finish())
    return Run(journal.patrol, list(journal.outcomes.values()), world.seconds)
