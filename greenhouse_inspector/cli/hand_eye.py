"""`greenhouse hand-eye`."""

from collections.abc import Sequence
from pathlib import Path

from greenhouse_inspector.cli import options
from greenhouse_inspector.cli.output import emit, note
from greenhouse_inspector.core.capture_files import read_capture
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.hand_eye import Chessboard, solve, stop_around
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.route import Route
from greenhouse_inspector.robot.scara import Scara


def photograph(slot: str, settings: NodeSettings, namespace: str) -> list[Path]:
    site = read_site(settings.site)
    stop = stop_around(site.slot(slot), site, Scara(Description(settings.hardware)))
    [outcome] = options.robot().run_patrol(Orders(route=Route(stops=(stop,))), namespace).outcomes
    if not outcome.captures:
        raise InputError(outcome.reason)
    return [Workspace(settings.data).captures / capture for capture in outcome.captures]


def hand_eye(
    paths: Sequence[Path], board: Chessboard, settings: NodeSettings, as_json: bool
) -> None:
    captures = [read_capture(path) for path in find_inputs(paths)]
    found = solve(captures, board, settings.hardware.camera_mount)
    note(
        f"Over {found.views} views the corners' error falls from {found.pixels_before:.1f} to "
        f"{found.pixels_after:.1f} px. Put this under `hardware` in the parameter file:"
    )
    if as_json:
        emit(found._asdict())
    else:
        print(f"camera_mount: [{', '.join(f'{part:.5f}' for part in found.mount)}]")
