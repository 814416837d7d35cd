"""`greenhouse site align`."""

from collections.abc import Sequence
from pathlib import Path

from greenhouse_inspector.cli.output import emit, note
from greenhouse_inspector.core.durable import refuse_existing
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.core.settings import write_yaml
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.robot.alignment import align
from greenhouse_inspector.robot.occupancy import read_map, write_map
from greenhouse_inspector.robot.route_check import RouteChecker
from greenhouse_inspector.robot.settings import RobotSettings


def align_site(
    file: Path, map_file: Path, out: Path, start: Sequence[float] | None, as_json: bool
) -> None:
    keepout, picture = out.with_name(f"{out.stem}-keepout.yaml"), out.with_suffix(".png")
    refuse_existing(out, keepout, keepout.with_suffix(".pgm"), picture)
    site, grid = read_site(file), read_map(map_file)
    with blaming(map_file):
        found = align(site, grid, FloorPose.in_degrees(start) if start else None)
    write_yaml(found.site, out)
    write_map(grid.with_keep_out(found.site), keepout)
    write_picture(picture, RouteChecker(found.site, grid, RobotSettings()).draw())
    shift = found.shift.to_degrees()
    if as_json:
        emit({"shift": shift, "matched": found.matched, "corners": found.corners, "rms": found.rms})
    note(
        f"{found.matched} of {found.corners} corner legs fit within {found.rms * 1000:.0f} mm RMS, "
        f"after a move of {shift[0]:g}, {shift[1]:g} m and {shift[2]:g}°. Look at {picture}, and "
        f"use {out} with this map."
    )
