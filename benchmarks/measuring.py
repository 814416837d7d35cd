"""Timing, and the row that every benchmark prints."""

import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pictures import pictures_in, read_picture

DATA = Path(__file__).resolve().parents[2] / "shared/data"
Row = dict[str, Any]


def row(
    name: str, ours: float, unit: str, peer: float | None = None, more_is_better: bool = False
) -> Row:
    ratio = None if peer is None else round(ours / peer if more_is_better else peer / ours, 3)
    return {
        "name": name,
        "ours": round(float(ours), 3),
        "peer": None if peer is None else round(float(peer), 3),
        "unit": unit,
        "ratio": ratio,
    }


def milliseconds(work: Callable[[], object]) -> float:
    """The median after a warm-up, of at least 3 runs and a second's worth."""
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        times.append(seconds(work))
    return 1000 * statistics.median(times)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(name: str, ours: Callable[[], object], peer: Callable[[], object] | None) -> Row:
    return row(name, milliseconds(ours), "ms", milliseconds(peer) if peer else None)


def frames_a_second(
    name: str,
    frames: Sequence[Any],
    ours: Callable[[Any], object],
    peer: Callable[[Any], object] | None,
) -> Row:
    def rate(work: Callable[[Any], object]) -> float:
        return 1000 * len(frames) / milliseconds(lambda: [work(frame) for frame in frames])

    return row(name, rate(ours), "frames/s", rate(peer) if peer else None, more_is_better=True)


def photos(folder: str) -> list[Array]:
    if not (DATA / folder).is_dir():
        raise SystemExit(f"this benchmark needs the photos in {DATA / folder}")
    return [read_picture(path) for path in pictures_in(DATA / folder)]
