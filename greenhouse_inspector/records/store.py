"""Records, stops, benches and events. Storing the same thing twice stores it once."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time, timedelta, timezone
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.settings import unknown_name
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.records.answers import Answer, note
from greenhouse_inspector.records.database import Connection, Database, Row, as_rows, fetch, put
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.records.schema import analyses, benches, events, observations, stops
from greenhouse_inspector.records.tracking import Key, Tracker

_a, _o = analyses.c, observations.c
_SAME_CAPTURE = (_a.capture == bindparam("of_capture")) & (_a.crop == bindparam("of_crop"))
_REVISIONS = select(*_a["id", "models", "current"]).where(_SAME_CAPTURE)
_INSERT_ANALYSIS, _INSERT_OBSERVATIONS = analyses.insert(), observations.insert()
_PRIVATE = ("id", "analysis", "current", "revision", "lineage", "round")
_PLANTED = "planted-"
_SAME_THING = 0.25  # metres between two records of one track


class Store(Database):
    def add(
        self, found: Sequence[Observation], current: bool = False, answers: Iterable[Answer] = ()
    ) -> None:
        """A capture's records may come in several parts. Other models add a revision.

        A revision that is already stored is left alone, unless `current` brings it to the front.
        """
        with self.writing() as (connection, revision):
            tracker = Tracker(connection, revision)
            keys: list[Key] = []
            for _, group in groupby(found, lambda one: (one.capture, one.crop, one.models)):
                records = list({one.index: _record(one) for one in group}.values())
                if not (records := _without_repeats(connection, records)):
                    continue
                if not any(one["slot"] for one in records):  # these match what is stored
                    tracker.refresh(keys)
                    keys = []
                keys += _add(connection, revision, tracker, records, current)
            tracker.refresh(keys)
            note(connection, answers)

    def observations(
        self, patrol: str | None = None, revisions: bool = False, *wanted: ColumnElement[bool]
    ) -> Iterator[Observation]:
        """In the order stored; only each capture's current revision unless `revisions`."""
        query = select(analyses, observations).join(observations, _o.analysis == _a.id)
        query = query.where(
            *wanted, *[_a.patrol == patrol] * bool(patrol), *[_a.current] * (not revisions)
        )
        with self.reading() as connection:
            rows = connection.execute(
                query.order_by(_a.id, _o.index).execution_options(yield_per=500)
            )
            for row in as_rows(rows):
                record = {name: value for name, value in row.items() if name not in _PRIVATE}
                given = {"models": json.loads(row["models"]), "time": iso_time(row["time"])}
                yield Observation.from_record(record | given)

    def captures(self, patrol: str | None = None) -> set[str]:
        query = select(_a.capture).where(*[_a.patrol == patrol] * bool(patrol))
        return {row["capture"] for row in self.rows(query)}

    def count(self, patrol: str) -> int:
        query = select(func.count().label("n")).join_from(
            observations, analyses, _o.analysis == _a.id
        )
        return int(self.rows(query.where(_a.patrol == patrol, _a.current))[0]["n"])

    def add_stops(self, outcomes: Iterable[Mapping[str, Any]]) -> None:
        """A resumed patrol replaces a stop's outcome, but a late message never undoes `done`."""
        with self.writing() as (connection, revision):
            for outcome in outcomes:
                same = stops.c.patrol == outcome["patrol"], stops.c.stop == outcome["stop"]
                if connection.scalar(select(stops.c.outcome).where(*same)) != "done":
                    put(connection, stops, [{**outcome, "revision": revision}])

    def stops(self, patrol: str) -> list[Row]:
        return self.rows(stops.select().where(stops.c.patrol == patrol).order_by(stops.c.revision))

    def benches(self) -> dict[str, Bench]:
        rows = self.rows(benches.select().order_by(benches.c.name))
        return {row["name"]: Bench.model_validate(row["settings"]) for row in rows}

    def add_benches(self, given: Sequence[Bench]) -> None:
        """Those of a capture, which may be older than what is known."""
        known = self.benches() if given else {}
        self.set_benches([bench for bench in given if bench.name not in known])

    def set_benches(self, given: Iterable[Bench]) -> None:
        """A bench's planting date counts as a replanting, and corrects any later one so made."""
        known = self.benches()
        for bench in (bench for bench in given if known.get(bench.name) != bench):
            with self.writing() as (connection, revision):
                row = {"name": bench.name, "settings": bench.model_dump(mode="json")}
                put(connection, benches, [row | {"revision": revision}])
                if bench.planted:
                    start = datetime.combine(bench.planted, time()).astimezone(timezone.utc)
                    name = hashlib.sha256(f"{bench.name}{bench.planted}".encode()).hexdigest()[:12]
                    for old in self.events(bench.name):
                        if old.id.startswith(_PLANTED) and old.time > start:
                            _put_event(connection, revision, old, undone=True)
                    event = Event(id=_PLANTED + name, kind="replant", bench=bench.name, time=start)
                    _put_event(connection, revision, event, undone=False)

    def events(self, bench: str | None = None) -> list[Event]:
        """Newest first."""
        query = select(events.c.event).where(
            ~events.c.undone, *[events.c.bench == bench] * bool(bench)
        )
        stored = (Event.model_validate(row["event"]) for row in self.rows(query))
        return sorted(stored, key=lambda event: event.time, reverse=True)

    def declare(self, event: Event) -> Event:
        known = self.benches()
        if not (bench := known.get(event.bench)):
            raise InputError(unknown_name("bench", event.bench, list(known)))
        last = max((*(event.columns or ()), abs(event.shift)))
        if last > bench.columns or not all(1 <= row <= bench.rows for row in event.rows):
            raise InputError(
                f"bench {bench.name} has {bench.rows} rows and {bench.columns} columns"
            )
        if event.time > datetime.now(timezone.utc) + timedelta(minutes=5):
            raise InputError(f"the {event.kind} is dated in the future; record it once it is done")
        self.put_event(event := event.model_copy(update={"bench_columns": bench.columns}))
        return event

    def undo(self, event_id: str) -> None:
        if not (event := next((one for one in self.events() if one.id == event_id), None)):
            raise InputError(f"no event '{event_id}' is in force")
        self.put_event(event, undone=True)

    def put_event(self, event: Event, undone: bool = False) -> None:
        with self.writing() as (connection, revision):
            _put_event(connection, revision, event, undone)


def iso_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat().replace("+00:00", "Z")


def _record(one: Observation) -> Row:
    return one.record() | {"features": one.features, "time": one.time and one.time.timestamp()}


def _without_repeats(connection: Connection, records: list[Row]) -> list[Row]:
    """A patrol that is resumed hands over again what it was following, perhaps in another view."""
    first = records[0]
    followed = {
        one["track"]: one
        for one in records
        if one["track"] is not None and one["position"] and not one["slot"]
    }
    if not (first["patrol"] and followed):
        return records
    query = select(_o.track, _o.position).join(analyses, _o.analysis == _a.id)
    query = query.where(
        _a.patrol == first["patrol"],
        _a.crop == first["crop"],
        _a.models == _models(first),
        _a.capture != first["capture"],
        _o.track.in_(followed),
    )
    repeats = {
        followed[track]["index"]
        for track, position in connection.execute(query)
        if position and math.dist(position, followed[track]["position"]) < _SAME_THING
    }
    return [one for one in records if one["index"] not in repeats]


def _models(record: Row) -> str:
    return json.dumps(record["models"], sort_keys=True)


def _add(
    connection: Connection, revision: int, tracker: Tracker, records: list[Row], current: bool
) -> list[Key]:
    """Store one analysis, and return the measurements that it changes."""
    first = records[0]
    models = _models(first)
    capture = {"of_capture": first["capture"], "of_crop": first["crop"]}
    earlier = fetch(connection, _REVISIONS, **capture)
    same = next((one for one in earlier if one["models"] == models), None)
    keys: list[Key] = []
    if same:
        own = _o.analysis == same["id"]
        stored = {
            row[0]: len(row[1])
            for row in connection.execute(select(_o.index, _o.traits).where(own))
        }
        # A tree at which a patrol broke off comes again, measured.
        if late := [one for one in records if len(one["traits"]) > stored.get(one["index"], -1)]:
            bettered = _o.index.in_(one["index"] for one in late)
            connection.execute(observations.delete().where(own, bettered))
            keys += _insert(connection, tracker, same["id"], late)
            connection.execute(
                analyses.update().where(_a.id == same["id"]).values(revision=revision)
            )
        if same["current"] or not current:
            return keys
    if earlier:
        connection.execute(analyses.update().where(_SAME_CAPTURE).values(current=False), capture)
        theirs = select(_o.round, _o.lineage).where(_o.analysis.in_(one["id"] for one in earlier))
        keys += [(row[0], row[1]) for row in connection.execute(theirs) if row[1]]
    front = {"current": True, "revision": revision}
    if same:
        connection.execute(analyses.update().where(_a.id == same["id"]).values(front))
        return keys
    analysis = {name: first[name] for name in _a.keys() if name in first} | {"models": models}  # noqa: SIM118
    number = connection.execute(_INSERT_ANALYSIS, analysis | front).inserted_primary_key[0]  # type: ignore[index]
    return keys + _insert(connection, tracker, number, records)


def _insert(
    connection: Connection, tracker: Tracker, analysis: int, records: list[Row]
) -> list[Key]:
    tracker.place(records)
    names = _o.keys()
    rows = [{name: one.get(name) for name in names} | {"analysis": analysis} for one in records]
    connection.execute(_INSERT_OBSERVATIONS, rows)
    return [(one["round"], one["lineage"]) for one in records if one.get("lineage")]


def _put_event(connection: Connection, revision: int, event: Event, undone: bool) -> None:
    row = {"id": event.id, "bench": event.bench, "event": event.model_dump(mode="json")}
    put(connection, events, [row | {"undone": undone, "revision": revision}])
    Tracker(connection, revision).retrace(event.bench, event.time.timestamp())
