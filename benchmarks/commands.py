"""Each command from start to end, on a small input and a large one.

Its peer is the least that it could take: a Python that only imports the libraries that the work
needs, plus the work itself, and loading its models, as library calls. A ratio of 0.5 is twice that.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2

from benchmarks import records
from benchmarks.lettuce import scene
from benchmarks.measuring import DATA, Row, row, seconds
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.rendering import report
from greenhouse_inspector.core.capture_files import write_capture
from greenhouse_inspector.core.crop import crop_named
from greenhouse_inspector.core.inputs import find_inputs, read_frames
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.settings import read_yaml, write_yaml
from greenhouse_inspector.core.site import Site, read_site
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.findings import latest_counts
from greenhouse_inspector.records.pictures import old_captures
from greenhouse_inspector.records.spraying import prescription
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.occupancy import site_grid, write_map
from greenhouse_inspector.robot.orders import Orders, plan
from greenhouse_inspector.robot.route import Route
from greenhouse_inspector.robot.route_check import RouteChecker
from greenhouse_inspector.robot.settings import RobotSettings

GREENHOUSE = (sys.executable, "-m", "greenhouse_inspector")
_BASE = "typer, numpy, pydantic.main, yaml"
_PICTURES, _STORE = f"{_BASE}, cv2, onnxruntime", f"{_BASE}, sqlalchemy"
Work = Callable[[], object]


def run() -> Iterator[Row]:
    yield row("--help", min(took(*GREENHOUSE, "--help") for _ in range(7)), "s", start_up("typer"))
    with tempfile.TemporaryDirectory() as scratch:
        for part in (_analyses, _planning, _results):
            yield from part(Path(scratch))


def took(*command: object) -> float:
    quiet = subprocess.DEVNULL
    return seconds(
        lambda: subprocess.run([*map(str, command)], stdout=quiet, stderr=quiet, check=True)
    )


@cache
def start_up(libraries: str) -> float:
    return min(took(sys.executable, "-c", f"import {libraries}") for _ in range(5))


def timed(
    name: str, arguments: Sequence[object], libraries: str, core: Work, before: Work = lambda: None
) -> Row:
    """The best of three, or one run of what is slow."""

    def best(work: Callable[[], float]) -> float:
        times: list[float] = []
        while len(times) < 3 and sum(times) < 4:
            before()
            times.append(work())
        return min(times)

    whole = best(lambda: took(*GREENHOUSE, *arguments))
    return row(name, whole, "s", start_up(libraries) + best(lambda: seconds(core)))


def analysed(name: str, path: Path) -> None:
    runs = Runs(crop := crop_named(name)())
    for frame in (frame for one in find_inputs([path]) for frame in read_frames(one)):
        runs.add(frame, crop.observe(frame))
    runs.finish()


def _analyses(root: Path) -> Iterator[Row]:
    write_capture(capture := scene(3, 4, 0.19, 0.22), root / "capture")
    cv2.imwrite(str(root / "large.jpg"), cv2.resize(capture.color, (5472, 3648)))
    for number in range(50):
        shutil.copytree(root / "capture", root / "many" / str(number), copy_function=os.link)
    inputs = [
        ("lettuce", "a capture", root / "capture"),
        ("lettuce", "50 captures", root / "many"),
        ("lettuce", "20 megapixels", root / "large.jpg"),
        ("lettuce", "a cloud", min((DATA / "lettuce-clouds/clouds").iterdir())),
        ("lettuce", "326 clouds", DATA / "lettuce-clouds/clouds"),
        ("strawberry", "a video", DATA / "strawberry-video/row.mp4"),
    ]
    sets = {
        "canopy": "vine-canopy",
        "strawberry": "strawberry-ripeness",
        "pests": "strawberry-disease",
        "apple": "apple-defects",
    }
    for name, folder in sets.items():
        photos = sorted((pictures := DATA / folder / "images/val").iterdir())
        inputs += [(name, "a photo", photos[-1]), (name, f"{len(photos)} photos", pictures)]
    for name, size, path in inputs:
        core = partial(analysed, name, path)
        libraries = _PICTURES + ", scipy.ndimage, scipy.spatial" * (
            name == "lettuce" and path.suffix != ".jpg"
        )
        yield timed(f"analyze {name}, {size}", ["analyze", path, "--crop", name], libraries, core)


def _planning(root: Path) -> Iterator[Row]:
    for site in (read_site(), Site(benches=tuple(records.BENCHES))):
        yield from _site_commands(site, root / f"site-{len(site.slots)}")


def _site_commands(site: Site, folder: Path) -> Iterator[Row]:
    folder.mkdir()
    write_yaml(site, file := folder / "site.yaml")
    size, robot, route, grid = (
        f"{len(site.slots):,} slots",
        RobotSettings(),
        folder / "route.yaml",
        folder / "map.yaml",
    )

    def clear(*paths: Path) -> Work:
        return lambda: [path.unlink(missing_ok=True) for path in paths]  # type: ignore[func-returns-value]

    yield timed(
        f"site check, {size}", ["site", "check", file], _BASE, lambda: read_site(file).slots
    )
    yield timed(
        f"site map, {size}",
        ["site", "map", file, grid],
        f"{_BASE}, cv2",
        lambda: write_map(site_grid(site), grid),
        clear(grid, grid.with_suffix(".pgm")),
    )
    yield timed(
        f"route new, {size}",
        ["route", "new", route, "--site", file],
        f"{_BASE}, xacro",
        lambda: write_yaml(plan(Orders(), site, robot).route, route),
        clear(route),
    )
    yield timed(
        f"route check, {size}",
        ["route", "check", route, "--site", file],
        f"{_BASE}, cv2, xacro",
        lambda: RouteChecker(site, site_grid(site), robot).problems(read_yaml(Route, route)),
    )


def _results(root: Path) -> Iterator[Row]:
    template = records.template()
    for benches in (1, 50):
        store = Store((workspace := Workspace(root / f"data-{benches}")).database)
        records.fill(store, template, patrols=2, benches=records.BENCHES[:benches])
        yield from _store_commands(store, workspace, f"{benches * 400:,} plants")
    took(*GREENHOUSE, "demo", "--site", "orchard", "--no-ros", "--out", orchard := root / "orchard")
    store, data = Store(Workspace(orchard).database), ["--data", orchard]
    yield timed("counts, an orchard", ["counts", *data], _STORE, lambda: latest_counts(store))
    yield timed(
        "prescribe, an orchard",
        ["prescribe", root / "a.csv", *data],
        _STORE,
        lambda: prescription(store),
    )


def _store_commands(store: Store, workspace: Workspace, size: str) -> Iterator[Row]:
    root = workspace.root
    commands: dict[str, tuple[list[Any], str, Work]] = {
        "export as CSV": (["export", root / "a.csv"], "", lambda: export(store, root / "a.csv")),
        "export as Parquet": (
            ["export", root / "a.parquet"],
            ", pyarrow.parquet",
            lambda: export(store, root / "a.parquet"),
        ),
        "report": (
            ["report", root / "a.html"],
            ", jinja2, scipy.spatial",
            lambda: report(Greenhouse(store, workspace)),
        ),
        "prune": (["prune", "--older-than", 1], "", lambda: old_captures(store, workspace, 1)),
        "record": (
            ["record", "harvest", "B0"],
            "",
            lambda: store.declare(Event(kind="harvest", bench="B0")),
        ),
    }
    for name, (arguments, more, core) in commands.items():
        yield timed(f"{name}, {size}", [*arguments, "--data", root], _STORE + more, core)
