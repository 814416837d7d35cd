"""Results in SQLite. Storing the same thing twice stores it once."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.records.schema import (
    SCHEMA_VERSION,
    analyses,
    metadata,
    observations,
    schema,
    stops,
)


class Store:
    def __init__(self, path: Path, create: bool = True) -> None:
        self.path = path
        if not create and not path.is_file():
            raise InputError(f"{path}: no results here; name the folder with --data")
        with blaming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        url = sqlalchemy.URL.create("sqlite", database=str(path))
        self._engine = sqlalchemy.create_engine(
            url, connect_args={"timeout": 30}, poolclass=sqlalchemy.NullPool
        )
        with self._transaction() as database:
            if not sqlalchemy.inspect(database).has_table(schema.name):
                database.exec_driver_sql("PRAGMA journal_mode=WAL")
                database.exec_driver_sql("BEGIN IMMEDIATE")
                metadata.create_all(database)
                database.execute(
                    insert(schema).values(version=SCHEMA_VERSION).on_conflict_do_nothing()
                )
            version = database.scalar(schema.select())
        if version != SCHEMA_VERSION:
            raise InputError(
                f"{path}: schema version {version} is newer than this program's {SCHEMA_VERSION}"
            )

    def add(self, found: Sequence[Observation], current: bool = False) -> None:
        """Each capture's observations must come together. Other models add a revision.

        A revision that is already stored is left alone, unless `current` brings it to the front.
        """
        with self._transaction() as database:
            for _, group in groupby(found, lambda one: (one.capture, one.crop)):
                rows = [one.record() | {"features": one.features} for one in group]
                analysis = _columns(
                    analyses, rows[0] | {"models": json.dumps(rows[0]["models"], sort_keys=True)}
                )
                same = (analyses.c.capture == analysis["capture"]) & (
                    analyses.c.crop == analysis["crop"]
                )
                latest = sqlalchemy.func.coalesce(sqlalchemy.func.max(analyses.c.revision), 0)
                revision = sqlalchemy.select(latest + 1).where(same).scalar_subquery()
                added = database.execute(
                    insert(analyses)
                    .values(analysis | {"revision": revision})
                    .on_conflict_do_nothing()
                )
                if added.rowcount:
                    key = {"analysis": added.lastrowid}
                    database.execute(
                        observations.insert(), [_columns(observations, row | key) for row in rows]
                    )
                elif current:
                    stored = same & (analyses.c.models == analysis["models"])
                    database.execute(
                        analyses.update().where(stored).values(revision=revision.correlate(None))
                    )

    def add_stop(self, outcome: Mapping[str, Any]) -> None:
        """A resumed patrol replaces a stop's outcome, but a late message never undoes `done`."""
        change = insert(stops).values(dict(outcome))
        with self._transaction() as database:
            database.execute(
                change.on_conflict_do_update(
                    ["patrol", "stop"], set_=dict(outcome), where=stops.c.outcome != "done"
                )
            )

    def observations(
        self, patrol: str | None = None, revisions: bool = False
    ) -> Iterator[Observation]:
        """In the order stored; only each capture's newest revision unless `revisions`."""
        query = sqlalchemy.select(analyses, observations).join(
            observations, observations.c.analysis == analyses.c.id
        )
        if patrol:
            query = query.where(analyses.c.patrol == patrol)
        if not revisions:
            later = analyses.alias()
            same = (later.c.capture == analyses.c.capture) & (later.c.crop == analyses.c.crop)
            query = query.where(
                ~sqlalchemy.exists().where(same & (later.c.revision > analyses.c.revision))
            )
        with self._transaction() as database:
            for row in database.execute(
                query.order_by(analyses.c.id, observations.c.index)
            ).mappings():
                record = {
                    name: value
                    for name, value in row.items()
                    if name not in ("id", "analysis", "revision")
                }
                yield Observation.from_record(record | {"models": json.loads(row["models"])})

    def captures(self, patrol: str) -> set[str]:
        with self._transaction() as database:
            return set(
                database.scalars(
                    sqlalchemy.select(analyses.c.capture).where(analyses.c.patrol == patrol)
                )
            )

    def stops(self, patrol: str | None = None) -> list[dict[str, Any]]:
        query = stops.select().order_by(stops.c.patrol, stops.c.capture)
        with self._transaction() as database:
            return [
                dict(row)
                for row in database.execute(
                    query.where(stops.c.patrol == patrol) if patrol else query
                ).mappings()
            ]

    @contextmanager
    def _transaction(self) -> Iterator[sqlalchemy.Connection]:
        try:
            with self._engine.begin() as database:
                yield database
        except DBAPIError as error:
            raise InputError(f"{self.path}: {error.orig}") from error


def _columns(table: sqlalchemy.Table, row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name in table.c}
