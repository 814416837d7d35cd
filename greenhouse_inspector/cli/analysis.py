"""`greenhouse analyze`: inputs to records, on every core."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from greenhouse_inspector.cli.output import PlantPrinter, note, progress
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, is_recording, read_frames
from greenhouse_inspector.core.observation import Crop, Observation, numbered
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.crops.lettuce.crop import Lettuce
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.vision.overlay import draw_overlay

Answer = list[Observation] | InputError


@dataclass(frozen=True)
class Job:
    settings: LettuceSettings
    cloud_elevation_deg: float
    masks: Path | None
    overlays: Path | None


def analyze(paths: Sequence[Path], job: Job, workspace: Workspace | None, as_json: bool) -> bool:
    """Whether every input could be read."""
    inputs, printer, failures = find_inputs(paths), PlantPrinter(as_json), 0
    for folder in filter(None, (job.masks, job.overlays)):
        output_folder(folder)
    store = None
    if workspace:
        from greenhouse_inspector.records.store import Store

        store = Store(workspace.database)
    with progress() as bar:
        total = None if any(map(is_recording, inputs)) else len(inputs)
        for answer in bar.track(_answers(inputs, job), total, description="Analysing"):
            if isinstance(answer, InputError):
                failures += 1
                note(answer)
            else:
                printer.add(answer)
                if store:
                    store.add(answer)
    printer.flush()
    note(f"{printer.count} plants in {len(inputs) - failures} of {len(inputs)} inputs.")
    if store and workspace:
        from greenhouse_inspector.records.export import export

        export(store, workspace.table, sightings=True)
        note(f"Table, database and overlays are in {workspace.root}")
    return not failures


def _answers(inputs: Sequence[Path], job: Job) -> Iterator[Answer]:
    """In the order of the inputs. Few frames are in flight, so memory stays flat."""
    workers = len(os.sched_getaffinity(0)) if len(inputs) > 1 or is_recording(inputs[0]) else 1
    crop = Lettuce(job.settings.model_copy(update={"threads": int(workers > 1)}))
    pending: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in _items(inputs):
            pending.append(pool.submit(_answer, item, crop, job))
            while pending and (len(pending) > workers or pending[0].done()):
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _items(inputs: Sequence[Path]) -> Iterator[Path | Frame | InputError]:
    """Recordings are read here, in order. Single files are left for the workers to read."""
    for path in inputs:
        try:
            yield from read_frames(path) if is_recording(path) else [path]
        except InputError as error:
            yield error


def _answer(item: Path | Frame | InputError, crop: Crop, job: Job) -> Answer:
    if isinstance(item, InputError):
        return item
    try:
        frame = next(read_frames(item, job.cloud_elevation_deg)) if isinstance(item, Path) else item
        observations = crop.observe(frame)
        return (
            _with_pictures(frame, observations, job) if isinstance(frame, Capture) else observations
        )
    except InputError as error:
        return error


def _with_pictures(
    capture: Capture, observations: list[Observation], job: Job
) -> list[Observation]:
    # The id keeps apart two pictures of one name.
    stem = re.sub(r"[^\w-]+", "-", Path(capture.source).name)[:60]
    name = stem if stem == capture.info.id else f"{stem}-{capture.info.id}"
    if job.overlays:
        write_picture(
            job.overlays / f"{name}.jpg",
            draw_overlay(capture.color, observations, capture.info.stop),
        )
    if not job.masks:
        return observations
    mask = job.masks / f"{name}.png"
    write_picture(mask, numbered([one.instance for one in observations], capture.color.shape))
    return [
        replace(one, mask=str(mask), mask_id=i) if one.instance else one
        for i, one in enumerate(observations, 1)
    ]
