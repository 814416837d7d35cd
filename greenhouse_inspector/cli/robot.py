"""The commands that start, or talk to, a running graph."""

import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from greenhouse_inspector.cli.output import PlantPrinter, emit, note, print_table, progress
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, is_recording, read_frames
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.graph import NodeSpec
from greenhouse_inspector.nodes.operator import operator
from greenhouse_inspector.nodes.processes import Graph
from greenhouse_inspector.robot.patrol import Status


def up(
    nodes: Sequence[NodeSpec],
    parameters: Mapping[str, object],
    logs: Path,
    params_file: Path | None,
    namespace: str,
) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Graph(nodes, parameters, logs, params_file, namespace) as graph:
        with operator(namespace) as client:
            client.wait_for_nodes([node.name for node in nodes], graph.check)
        note(f"Running {', '.join(graph.processes)}. Logs are in {logs}. Ctrl-C stops them.")
        while True:
            graph.check()
            time.sleep(0.5)


def start_patrol(slots: Sequence[str], resume: str, namespace: str, as_json: bool) -> bool:
    with operator(namespace) as client, progress() as bar:
        task = bar.add_task("Starting", total=None)

        def show(status: Status) -> None:
            done = status.stops_done + status.stops_failed
            bar.update(
                task,
                description=f"{status.state} {status.stop}",
                completed=done,
                total=status.stops,
            )

        ended, outcomes = client.patrol(slots, resume, show, client.check_open)
    if as_json:
        for outcome in outcomes:
            emit(outcome.model_dump())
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


def command(name: str, namespace: str) -> None:
    with operator(namespace) as client:
        client.command(name)


def show_status(namespace: str, as_json: bool) -> None:
    with operator(namespace) as client:
        status = client.status()
    if as_json:
        emit(status._asdict())
    else:
        print_table(Status._fields, [status])


def replay(
    paths: Sequence[Path],
    workspace: Workspace,
    cloud_elevation_deg: float,
    namespace: str,
    as_json: bool,
) -> bool:
    printer, errors = PlantPrinter(as_json), []

    def fail(error: InputError) -> None:
        errors.append(error)
        note(error)

    def files() -> Iterator[Path]:
        """The nodes read captures from disk, so a recording's frames become capture folders."""
        for path in find_inputs(paths):
            if not is_recording(path):
                yield path
                continue
            try:
                for frame in read_frames(path):
                    folder = workspace.captures / str(frame.info.id)
                    if isinstance(frame, Capture) and not folder.exists():
                        write_capture(frame, folder)
                    yield folder
            except InputError as error:
                fail(error)

    with operator(namespace) as client:
        for answer in client.replay(files(), cloud_elevation_deg):
            if isinstance(answer, InputError):
                fail(answer)
            else:
                printer.add(answer)
    printer.flush()
    return not errors
