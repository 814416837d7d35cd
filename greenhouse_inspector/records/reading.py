"""The questions that the console, the report and the exports put to a store."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, case, exists, func, select
from ulid import ULID

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.crop import crop_named
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.site import Bench, split_slot
from greenhouse_inspector.core.traits import WORD, Trait
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.records.alerts import NEEDS, find_alerts
from greenhouse_inspector.records.database import Row, as_rows
from greenhouse_inspector.records.schema import analyses, measurements, observations, plants, stops
from greenhouse_inspector.records.store import Store, iso_time

_m, _p = measurements.c, plants.c
_OWN_COLUMNS = {"fresh_weight": "weight", "diameter": "size", "leaf_temperature": "celsius"}
_PUBLIC = _m[
    "round", "plant", "slot", "time", "robot", "patrol", "crop", "label", "capture", "index",
    "views", "position", "flags", "traits",
]  # fmt: skip


class Standing:
    """What stands in the greenhouse now, as columns, with each plant's alerts."""

    def __init__(self, store: Store, *wanted: ColumnElement[bool]) -> None:
        query = select(*_p[("lineage", "plant", "crop", "bench", "slot", "time", "weight", *NEEDS)])
        with store.reading() as connection:
            result = connection.execute(query.where(*wanted))
            names, rows = list(result.keys()), result.all()
        columns = zip(*rows, strict=True) if rows else [()] * len(names)
        self.columns: dict[str, Sequence[Any]] = dict(zip(names, columns, strict=True))
        self.alerts = find_alerts(self.columns)

    def values(self, store: Store, trait: str) -> Sequence[Any]:
        if column := _OWN_COLUMNS.get(trait):
            return self.columns[column]
        if not trait.isidentifier():
            return [None] * len(self.columns["lineage"])
        with store.reading() as connection:
            rows = connection.execute(select(_p.lineage, _p["values"][trait])).all()
        found = {row[0]: row[1] for row in rows}
        return [found.get(lineage) for lineage in self.columns["lineage"]]

    def places(self, benches: Mapping[str, Bench]) -> Array:
        """A plant in a slot is shown there, wherever it was last seen."""
        places = np.array([self.columns["x"], self.columns["y"]], float).T
        slots = {slot.name: slot.position for bench in benches.values() for slot in bench.slots()}
        found = [(i, slots[name]) for i, name in enumerate(self.columns["slot"]) if name in slots]
        if found:
            rows, positions = zip(*found, strict=True)
            places[list(rows)] = np.array(positions)[:, :2]
        return places

    def alerts_of(self, index: int) -> list[str]:
        return [kind for kind, raised in self.alerts.items() if raised[index]]

    def troubled(self) -> list[Row]:
        found = [
            {name: self.columns[name][index] for name in ("plant", "crop", "bench", "slot")}
            | {"alert": kind, "time": iso_time(self.columns["time"][index])}
            for kind, raised in self.alerts.items()
            for index in np.flatnonzero(raised).tolist()
        ]
        return sorted(found, key=lambda one: split_slot(one["slot"] or "") or ("", 0, 0))


def merged(store: Store, *wanted: ColumnElement[bool]) -> Iterator[Row]:
    """Measurements, each a plant's views on one patrol, oldest first."""
    query = select(_m.lineage.label("place"), *_PUBLIC).where(*wanted).order_by(_m.time, _m.index)
    with store.reading() as connection:
        for row in as_rows(connection.execute(query.execution_options(yield_per=2000))):
            yield row | {"time": iso_time(row["time"])}


def of_patrol(store: Store, patrol: str | None) -> Iterator[Row]:
    return merged(store, *[_m.round == patrol] * bool(patrol))


def placeless(store: Store, patrol: str | None) -> Iterator[Row]:
    """Records of the captures, photos and clouds in which no plant could be given a place."""
    other = observations.alias()
    placed = exists().where(other.c.analysis == analyses.c.id, other.c.lineage.is_not(None))
    return (one.record() | {"views": 1} for one in store.observations(patrol, False, ~placed))


def of_plant(store: Store, plant: str) -> list[Row]:
    return list(merged(store, _m.plant == plant))


def changed_since(store: Store, since: int, limit: int) -> tuple[list[Row], int]:
    """About `limit` measurements, since a write is never split; and where to go on from."""
    newest = store.revision()
    later = select(_m.revision).where(_m.revision > since).order_by(_m.revision)
    last = store.rows(later.offset(limit - 1).limit(1))
    end = min(last[0]["revision"], newest) if last else max(newest, since)
    return list(merged(store, _m.revision.between(since + 1, end))), end


def plant_named(store: Store, name: str) -> str | None:
    """A plant's id, given that or the slot in which it stands now."""
    for query in (
        select(_m.plant).where(_m.plant == name),
        select(_p.plant).where(_p.slot == name),
    ):
        if found := store.rows(query.limit(1)):
            return found[0]["plant"] and str(found[0]["plant"])
    return None


def patrols(store: Store, limit: int = 100) -> list[Row]:
    """Newest first."""
    s = stops.c
    done = func.sum(case((s.outcome == "done", 1), else_=0)).label("stops_done")
    query = select(s.patrol, func.max(s.robot).label("robot"), func.count().label("stops"), done)
    found = store.rows(query.group_by(s.patrol).order_by(s.patrol.desc()).limit(limit))
    for row in found:
        [counted] = store.rows(select(func.count().label("n")).where(_m.round == row["patrol"]))
        row.update(started=_started(row["patrol"]), slots_seen=counted["n"])
    return found


def trait_names(store: Store) -> dict[str, str]:
    """The traits that standing plants have, with their units, from a sample of each crop."""
    names: dict[str, str] = {}
    same = (_m.round == _p.round) & (_m.lineage == _p.lineage)
    for row in store.rows(select(_p.crop).distinct()):
        query = select(_m.traits).select_from(plants).join(measurements, same)
        names |= _units(store.rows(query.where(_p.crop == row["crop"], ~_p.missing).limit(40)))
    return names


def stored_traits(store: Store) -> dict[str, str]:
    """Every trait of every crop in the store, with its unit. Lettuce's, if there is none."""
    names: dict[str, str] = {}
    crops = [row["crop"] for row in store.rows(select(analyses.c.crop).distinct())] or ["lettuce"]
    for crop in sorted(crops, key=lambda name: (name != "lettuce", name)):
        if declared := declared_traits(crop):
            names |= {name: trait.unit for name, trait in declared.items()}
        else:
            query = select(observations.c.traits).join(
                analyses, analyses.c.id == observations.c.analysis
            )
            names |= _units(store.rows(query.where(analyses.c.crop == crop)))
    return names


def declared_traits(crop: str) -> Mapping[str, Trait]:
    """None for a crop that is not installed on this machine."""
    if crop == "lettuce":  # without loading its models' libraries
        return TRAITS
    return crop_named(crop).traits if crop in installed() else {}


def _units(rows: Sequence[Row]) -> dict[str, str]:
    traits = (pair for row in rows for pair in row["traits"].items())
    return {name: WORD if isinstance(t["value"], str) else t["unit"] for name, t in traits}


def _started(patrol: str) -> str | None:
    try:
        return iso_time(ULID.from_str(patrol).timestamp)
    except ValueError:
        return None
