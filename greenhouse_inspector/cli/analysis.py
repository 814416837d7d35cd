"""`greenhouse analyze`: inputs to records, on every core."""

import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from greenhouse_inspector.cli.drawings import Film, with_mask, write_overlay
from greenhouse_inspector.cli.output import RecordPrinter, note, print_table, progress
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.counting import Counts, count
from greenhouse_inspector.core.crop import Crop
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, is_recording, read_frames
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.workspace import Workspace, output_folder


@dataclass(frozen=True)
class Job:
    crop: type[Crop]
    settings: Any
    cloud_elevation_deg: float
    masks: Path | None
    overlays: Path | None


class _Seen(NamedTuple):
    frame: Frame
    found: list[Observation]


def analyze(paths: Sequence[Path], job: Job, workspace: Workspace | None, as_json: bool) -> bool:
    """Whether every input could be read."""
    inputs, printer, failures = find_inputs(paths), RecordPrinter(as_json), 0
    workers = len(os.sched_getaffinity(0)) if len(inputs) > 1 or is_recording(inputs[0]) else 1
    crop = job.crop(job.settings.model_copy(update={"threads": int(workers > 1)}))
    if limit := crop.facts().get("limit"):
        note(limit)
    for folder in filter(None, (job.masks, job.overlays)):
        output_folder(folder)
    store = None
    if workspace:
        from greenhouse_inspector.records.store import Store

        store = Store(workspace.database)
    runs, film, follows = Runs(crop), Film(job.overlays), crop.run() is not None
    counts: Counts = Counter()

    def keep(records: list[Observation]) -> None:
        printer.add(records)
        if store and records:
            store.add(records)
        if follows:
            counts.update(count(records))

    with progress() as bar, film:
        total = None if any(map(is_recording, inputs)) else len(inputs)
        for seen in bar.track(_answers(inputs, crop, job, workers), total, description="Analysing"):
            if isinstance(seen, InputError):
                failures += 1
                note(seen)
                continue
            if store and isinstance(seen.frame, Capture):
                store.add_benches(seen.frame.info.benches)
            shown, settled = runs.add(*seen)
            keep(settled)
            if follows and isinstance(seen.frame, Capture) and seen.frame.info.recording:
                film.add(seen.frame, shown)
        keep(runs.finish())
    printer.flush()
    if counts and not as_json:
        print_table(["row", "kind", "count"], [(*key[1:], n) for key, n in sorted(counts.items())])
    things = "plants" if crop.name == "lettuce" else "records"
    note(f"{printer.count} {things} in {len(inputs) - failures} of {len(inputs)} inputs.")
    if store and workspace:
        from greenhouse_inspector.records.export import export

        export(store, workspace.table, sightings=True)
        note(f"Table, database and overlays are in {workspace.root}")
    return not failures


def _answers(
    inputs: Sequence[Path], crop: Crop, job: Job, workers: int
) -> Iterator[_Seen | InputError]:
    """In the order of the inputs. Few frames are in flight, so memory stays flat."""
    pending: deque[Future[_Seen | InputError]] = deque()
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


def _answer(item: Path | Frame | InputError, crop: Crop, job: Job) -> _Seen | InputError:
    if isinstance(item, InputError):
        return item
    try:
        frame = next(read_frames(item, job.cloud_elevation_deg)) if isinstance(item, Path) else item
        found = crop.observe(frame)
        if isinstance(frame, Capture):
            if job.overlays and not (frame.info.recording and crop.run()):
                write_overlay(frame, found, job.overlays)
            found = with_mask(frame, found, job.masks) if job.masks else found
    except InputError as error:
        return error
    return _Seen(frame, found)
