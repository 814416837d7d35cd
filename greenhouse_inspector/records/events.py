"""What a grower declares about a bench, and where that leaves each of its places."""

from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, Field, model_validator

from greenhouse_inspector.core.capture import new_id
from greenhouse_inspector.core.settings import Settings
from greenhouse_inspector.core.site import slot_name, split_slot


class Event(Settings, defer_build=False):
    id: str = Field(default_factory=new_id, pattern=r"^[\w-]{1,64}$")
    kind: Literal["harvest", "replant", "move"]
    bench: str
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(timezone.utc))
    rows: tuple[int, ...] = ()  # all of them, if none is named
    columns: tuple[int, int] | None = None  # the first and last that were harvested or replanted
    shift: int = 0  # columns that everything in the rows moved by, towards the last
    bench_columns: int = 0  # filled in when it is stored
    note: str = Field(default="", max_length=2000)

    @model_validator(mode="after")
    def _is_one_kind(self) -> "Event":
        if (self.kind == "move") != bool(self.shift):
            raise ValueError("a move, and nothing else, needs a shift")
        if self.columns and (self.shift or not 1 <= self.columns[0] <= self.columns[1]):
            raise ValueError("columns go from the first to the last, and a move takes whole rows")
        return self

    def covers(self, row: int, column: int) -> bool:
        first, last = self.columns or (column, column)
        return first <= column <= last and (not self.rows or row in self.rows)


class Origin(NamedTuple):
    slot: str
    event: Event | None  # the harvest or replanting there, or the move that brought it in


def origin(slot: str, time: float, events: Sequence[Event]) -> Origin:
    """Follow a slot back through its bench's events, which come oldest first."""
    if not (parts := split_slot(slot)):
        return Origin(slot, None)
    bench, row, column = parts
    for event in reversed(events):
        if event.time.timestamp() <= time and event.covers(row, column):
            if not (event.shift and 1 <= column - event.shift <= event.bench_columns):
                return Origin(slot_name(bench, row, column), event)
            column -= event.shift
    return Origin(slot_name(bench, row, column), None)


def onward(slot: str, time: float, events: Sequence[Event]) -> str | None:
    """Where what stood in the slot then stands now, or None if it has left."""
    if not (parts := split_slot(slot)):
        return slot
    bench, row, column = parts
    for event in events:
        if event.time.timestamp() > time and event.covers(row, column):
            column += event.shift
            if not (event.shift and 1 <= column <= event.bench_columns):
                return None
    return slot_name(bench, row, column)
