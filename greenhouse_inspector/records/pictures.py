"""What a stored record's capture can still give: its folder, a plant's cloud, and disk space."""

import shutil
import time
from pathlib import Path

import numpy as np
from sqlalchemy import func, select

from greenhouse_inspector.core.capture_files import read_capture
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.growth import DAY
from greenhouse_inspector.records.reading import of_plant, plant_named
from greenhouse_inspector.records.schema import analyses, answers, observations
from greenhouse_inspector.records.store import Store

_RECENT_DAYS = 14
_SAMPLE = 10


def sighting(store: Store, capture: str, crop: str, index: int) -> Observation | None:
    wanted = analyses.c.capture == capture, analyses.c.crop == crop, observations.c.index == index
    return next(iter(list(store.observations(None, False, *wanted))), None)


def capture_folder(workspace: Workspace, seen: Observation) -> Path | None:
    places = workspace.captures / seen.capture, Path(seen.source)
    return next((place for place in places if any(place.glob("color.*"))), None)


def plant_cloud(store: Store, workspace: Workspace, name: str, patrol: str | None = None) -> bytes:
    """As PLY, in metres in the map frame, from the plant's newest view that is still on disk."""
    from trimesh import PointCloud

    from greenhouse_inspector.crops.lettuce.crop import Measurer

    if not (plant := plant_named(store, name)):
        raise InputError(f"no plant or planted slot is named '{name}'")
    for one in reversed(of_plant(store, plant)):
        seen = sighting(store, one["capture"], one["crop"], one["index"])
        if patrol not in (None, one["patrol"]) or not (
            seen and seen.box and seen.crop == "lettuce"
        ):
            continue
        if not (folder := capture_folder(workspace, seen)):
            continue
        capture, box = read_capture(folder), np.array(seen.box)
        found = min(
            Measurer().locate(capture),
            key=lambda p: np.abs(p.instance.box - box).sum(),
            default=None,
        )
        if found and found.head and found.board and capture.info.pose:
            to_map = capture.info.pose.matrix() @ np.linalg.inv(found.board.from_camera)
            colors = None if found.head.colors is None else found.head.colors[:, ::-1]
            return bytes(
                PointCloud(apply(to_map, found.head.points), colors).export(file_type="ply")
            )
    raise InputError(f"no capture that shows {plant} in depth is in {workspace.captures}")


def days_of_disk(store: Store, workspace: Workspace) -> float | None:
    """At the rate of the last two weeks. None until there is a rate."""
    a, now = analyses.c, time.time()
    recent = a.current & (a.time > now - _RECENT_DAYS * DAY)
    [seen] = store.rows(
        select(func.count().label("n"), func.min(a.time).label("first")).where(recent)
    )
    newest = store.rows(select(a.capture).where(recent).order_by(a.time.desc()).limit(_SAMPLE))
    sizes = [size for row in newest if (size := _bytes_of(workspace, row["capture"]))]
    if not sizes:
        return None
    daily = np.mean(sizes) * seen["n"] / max((now - seen["first"]) / DAY, 1)
    return float(shutil.disk_usage(workspace.root).free / daily)


def old_captures(store: Store, workspace: Workspace, days: float) -> dict[str, int]:
    """Those that are analysed and older, with their sizes in bytes."""
    before = time.time() - days * DAY
    old = [
        row["capture"]
        for row in store.rows(select(analyses.c.capture).where(analyses.c.time < before))
    ]
    bare = (
        select(answers.c.capture)
        .where(answers.c.error.is_(None))
        .except_(select(analyses.c.capture))
    )
    for row in store.rows(bare):  # nothing was found in these, so only their folders have a time
        folder = workspace.captures / row["capture"]
        old += [folder.name] if folder.is_dir() and folder.stat().st_mtime < before else []
    sizes = {capture: _bytes_of(workspace, capture) for capture in set(old)}
    return {capture: size for capture, size in sizes.items() if size}


def delete_pictures(workspace: Workspace, capture: str) -> None:
    with blaming(workspace.root):
        for file in _files_of(workspace, capture):
            file.unlink()
        if (folder := workspace.captures / capture).is_dir():
            folder.rmdir()


def _files_of(workspace: Workspace, capture: str) -> list[Path]:
    if not capture.replace("-", "").replace("_", "").isalnum():  # it came from a topic
        return []
    files = *(workspace.captures / capture).glob("*"), *workspace.overlays.glob(f"{capture}.*")
    return [file for file in files if file.is_file()]


def _bytes_of(workspace: Workspace, capture: str) -> int:
    return sum(file.stat().st_size for file in _files_of(workspace, capture))
