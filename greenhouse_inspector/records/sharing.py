"""Copies a robot's own store into the one that several robots share."""

from sqlalchemy import Table, select

from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.records.database import Row, put
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.records.schema import analyses, benches, copied, events, stops
from greenhouse_inspector.records.store import Store

_REVISIONS_AT_ONCE = 50


def catch_up(own: Store, shared: Store) -> None:
    """Safe to cut off and repeat: the mark moves only after what it covers is stored."""
    marks = shared.rows(select(copied.c.revision).where(copied.c.store == own.id))
    done, newest = marks[0]["revision"] if marks else 0, own.revision()
    # A store put back from a backup is behind its mark, and may since have taken other rows.
    for start in range(done if done <= newest else 0, newest, _REVISIONS_AT_ONCE):
        _copy(own, shared, start + 1, end := min(start + _REVISIONS_AT_ONCE, newest))
        with shared.writing() as (connection, _):
            put(connection, copied, [{"store": own.id, "revision": end}])


def _copy(own: Store, shared: Store, first: int, last: int) -> None:
    def changed(table: Table) -> list[Row]:
        query = table.select().where(table.c.revision.between(first, last))
        return own.rows(query.order_by(table.c.revision))

    shared.set_benches(Bench.model_validate(row["settings"]) for row in changed(benches))
    for row in changed(events):
        shared.put_event(Event.model_validate(row["event"]), row["undone"])
    recent = analyses.c.revision.between(first, last)
    for current in (False, True):
        if found := list(own.observations(None, True, recent, analyses.c.current == current)):
            shared.add(found, current)
    if outcomes := changed(stops):
        shared.add_stops(outcomes)
