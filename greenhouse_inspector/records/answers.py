"""Which captures each crop has been through, whether or not it found anything in them."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select

from greenhouse_inspector.records.database import Connection, Database
from greenhouse_inspector.records.schema import analyses, answers

_c = answers.c


class Answer(NamedTuple):
    crop: str
    capture: str | None  # None says that all of the patrol is handed over
    patrol: str | None = None
    error: str | None = None


def note(connection: Connection, given: Iterable[Answer]) -> None:
    for answer in given:
        own = answers.update().where(_c.crop == answer.crop)
        if answer.capture is None:
            connection.execute(own.where(_c.patrol == answer.patrol), {"settled": True})
            continue
        row = answer._asdict() | {"settled": False}
        if not connection.execute(own.where(_c.capture == answer.capture).values(row)).rowcount:
            connection.execute(answers.insert(), row)


def finished(store: Database, crop: str, follows: bool) -> set[str]:
    """The captures that need no more work by a crop, which may be one that `follows` things."""
    own = select(_c.capture).where(_c.crop == crop)
    with store.reading() as connection:
        found = set(
            connection.scalars(
                own.union_all(select(analyses.c.capture).where(analyses.c.crop == crop))
            )
        )
        if follows:
            found -= set(connection.scalars(own.where(~_c.settled, _c.patrol.is_not(None))))
    return found


def answered_in(store: Database, crop: str, patrol: str) -> list[str]:
    query = select(_c.capture).where(_c.crop == crop, _c.patrol == patrol).order_by(_c.id)
    return [row["capture"] for row in store.rows(query)]


def analysed_otherwise(store: Database, crop: str) -> set[str]:
    """Patrols whose records did not come through the recorder, and so have no answers."""
    stored = select(analyses.c.patrol).where(analyses.c.crop == crop)
    query = stored.except_(select(_c.patrol).where(_c.crop == crop))
    return {row["patrol"] for row in store.rows(query) if row["patrol"]}


def errors(store: Database) -> dict[str, str]:
    """Why each capture that could not be analysed could not be."""
    query = select(_c.capture, _c.error).where(_c.error.is_not(None)).order_by(_c.id)
    return {row["capture"]: row["error"] for row in store.rows(query)}
