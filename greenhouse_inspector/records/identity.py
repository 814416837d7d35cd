"""Tells one plant from the next in the same place."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timezone

# A plant this much narrower than the one before is another. After a gap, less is proof enough.
_SHRUNK, _SHRUNK_AFTER_GAP = 0.55, 0.8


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
