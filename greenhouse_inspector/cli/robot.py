"""The commands that start, or talk to, a running graph."""

import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from nav_msgs.msg import OccupancyGrid

from greenhouse_inspector.cli.output import RecordPrinter, emit, following, note, print_table
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, is_recording, read_frames
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes import replaying
from greenhouse_inspector.nodes.graph import NodeSpec
from greenhouse_inspector.nodes.messages import grid_of
from greenhouse_inspector.nodes.operator import Ending, operator
from greenhouse_inspector.nodes.processes import Graph
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.robot.occupancy import Grid
from greenhouse_inspector.robot.orders import Orders


def up(nodes: Sequence[NodeSpec], settings: NodeSettings, namespace: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    given, logs = settings.parameters(exclude_unset=True), settings.data / "logs"
    with Graph(nodes, given, logs, namespace) as graph:
        with operator(namespace) as client:
            client.wait_for_nodes([node.name for node in nodes], graph.check)
        note(f"Running {', '.join(graph.processes)}. Logs are in {logs}. Ctrl-C stops them.")
        while True:
            for news in graph.revive():
                note(news)
            time.sleep(0.2)


def run_patrol(orders: Orders, namespace: str) -> Ending:
    with operator(namespace) as client, following() as show:
        return client.patrol(orders, show, client.check_open)


def start_patrol(orders: Orders, namespace: str, as_json: bool) -> bool:
    ended, outcomes, unseen = run_patrol(orders, namespace)
    if unseen:
        note(f"No view can see these slots well: {' '.join(unseen)}")
    if as_json:
        for outcome in outcomes:
            emit(outcome.model_dump(mode="json"))
    else:
        print_table(
            ["stop", "outcome", "reason"], [(one.stop, one.outcome, one.reason) for one in outcomes]
        )
    complete = not ended and all(outcome.outcome == "done" for outcome in outcomes)
    if not complete and outcomes:
        note(
            f"{ended or 'Some stops failed'}. To do the rest: greenhouse patrol "
            f"start --resume {outcomes[0].patrol}"
        )
    return complete


def taught_pose(clicked: bool, namespace: str) -> FloorPose:
    with operator(namespace) as client:
        if clicked:
            note("Click the pose with RViz's 2D Goal Pose tool.")
        return client.clicked_pose(timeout=300) if clicked else client.base_pose()


def current_map(namespace: str) -> Grid:
    with operator(namespace) as client:
        return grid_of(client.latest(OccupancyGrid, "map"))


def replay(
    paths: Sequence[Path],
    workspace: Workspace,
    cloud_elevation_deg: float,
    namespace: str,
    as_json: bool,
) -> bool:
    printer, errors = RecordPrinter(as_json), []

    def fail(error: InputError) -> None:
        errors.append(error)
        note(error)

    def files() -> Iterator[tuple[Path, str]]:
        """The nodes read captures from disk, so a recording's frames become capture folders."""
        for path in find_inputs(paths):
            if not is_recording(path):
                yield path, ""
                continue
            try:
                for frame in read_frames(path):
                    folder = workspace.captures / str(frame.info.id)
                    if isinstance(frame, Capture) and not folder.exists():
                        write_capture(frame, folder)
                    yield folder, str(path)
            except InputError as error:
                fail(error)

    with operator(namespace) as client:
        for answer in replaying.replay(client, files(), cloud_elevation_deg):
            if isinstance(answer, InputError):
                fail(answer)
            else:
                printer.add(answer)
    printer.flush()
    return not errors
