"""Tells one plant from the next in the same place, and matches plants that have no slot."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone

import numpy as np

from greenhouse_inspector.core.arrays import Array

# A plant this much narrower than the one before is another. After a gap, less is proof enough.
_SHRUNK, _SHRUNK_AFTER_GAP = 0.55, 0.8
_MOST_LOST = 0.12  # metres
_SAME_PLANT = 0.06


def first_seen(history: Iterable[tuple[float, bool, float | None]]) -> Iterator[float | None]:
    """For each (time, missing, size) of one place, oldest first: when its plant was first seen."""
    born, gap, sizes = None, False, deque[float](maxlen=3)
    for time, missing, size in history:
        least = _SHRUNK_AFTER_GAP if gap else _SHRUNK
        shrunk = size and sizes and size < least * sorted(sizes)[(len(sizes) - 1) // 2]
        if not missing and (born is None or shrunk):
            born = time
            sizes.clear()
        if size:
            sizes.append(size)
        gap = missing or (gap and not size)
        yield born


def plant_id(place: str, born: float) -> str:
    """The same in every store that holds the same captures."""
    return f"{place}.{datetime.fromtimestamp(born, timezone.utc):%y%m%d-%H%M}"


def match_positions(seen: Array, known: Array) -> tuple[list[int | None], Array]:
    """For each seen (x, y), the known one that it is; and the shift from seen to known.

    Localisation error moves a whole picture, so the shift that most pairs agree on comes first.
    """
    offsets = known[None] - seen[:, None]
    shifts = offsets[np.linalg.norm(offsets, axis=2) < _MOST_LOST]
    shift = np.zeros(2)
    if len(shifts):
        agreeing = np.linalg.norm(shifts[None] - shifts[:, None], axis=2) < _SAME_PLANT / 2
        votes = agreeing.sum(axis=1) * (1 - 0.5 * np.linalg.norm(shifts, axis=1) / _MOST_LOST)
        shift = shifts[agreeing[votes.argmax()]].mean(axis=0)
    apart = np.linalg.norm(offsets - shift, axis=2)
    matched: list[int | None] = [None] * len(seen)
    for one, other in sorted(
        np.argwhere(apart < _SAME_PLANT).tolist(), key=lambda p: apart[tuple(p)]
    ):
        if matched[one] is None and other not in matched:
            matched[one] = other
    return matched, shift
