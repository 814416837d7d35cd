"""Keeps `measurements` and `plants` in step with the observations and events.

Both are rebuilt for each lineage that a write touches, so the order of arrival does not matter.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timezone
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from sqlalchemy import bindparam, select

from greenhouse_inspector.core.site import split_slot
from greenhouse_inspector.records.database import Connection, Row, fetch, put
from greenhouse_inspector.records.events import Event, onward, origin
from greenhouse_inspector.records.identity import first_seen, plant_id
from greenhouse_inspector.records.merging import merge, tells_anything, value_of
from greenhouse_inspector.records.schema import analyses, events, measurements, observations, plants
from greenhouse_inspector.vision.matching import match_positions

Key = tuple[str, str]  # round and lineage
_BATCH = 400
_LINEAGES: Any = bindparam("lineages", expanding=True)
_m, _o = measurements.c, observations.c
_VIEWS = (
    select(*analyses.c["capture", "crop", "time", "robot", "patrol"], observations)
    .join(analyses, analyses.c.id == _o.analysis)
    .where(analyses.c.current, _o.round == bindparam("in_round"), _o.lineage.in_(_LINEAGES))
    .order_by(analyses.c.time, analyses.c.capture)
)
_HISTORY = (
    select(*_m["lineage", "time", "round", "plant", "missing", "size", "weight"])
    .where(_m.lineage.in_(_LINEAGES))
    .order_by(_m.lineage, _m.time)
)
_IS_KEY = (_m.round == bindparam("in_round")) & (_m.lineage == bindparam("of_lineage"))
_EVENTS = select(events.c.event).where(events.c.bench == bindparam("name"), ~events.c.undone)


class Tracker:
    """For the length of one write."""

    def __init__(self, connection: Connection, revision: int) -> None:
        self._connection, self._revision = connection, revision
        self._events = cache(self._read_events)

    def place(self, records: Sequence[Row]) -> None:
        """Give a round and a lineage to those of one capture's records that tell of a plant."""
        if (time := records[0]["time"]) is None:
            return
        located = (
            one for one in records if one["position"] and math.isfinite(sum(one["position"]))
        )
        placed = list(filter(tells_anything, located))
        if any(one["slot"] for one in records):
            for one in placed:
                one["lineage"] = one["slot"] and self._lineage(one["crop"], one["slot"], time)
        # What a crop followed for itself, such as a fruit, is counted and is no plant.
        elif loose := [
            one
            for one in placed
            if one["frame"] == "map" and one["track"] is None and "not_followed" not in one["flags"]
        ]:
            self._place_by_position(loose)
        day = datetime.fromtimestamp(time, timezone.utc).date().isoformat()
        for one in placed:
            one["round"] = (one["patrol"] or day) if one.get("lineage") else None

    def refresh(self, keys: Iterable[Key]) -> None:
        for name, group in groupby(sorted(set(keys)), itemgetter(0)):
            lineages = [lineage for _, lineage in group]
            for start in range(0, len(lineages), _BATCH):
                batch = lineages[start : start + _BATCH]
                self._follow(batch, self._merged(name, batch))

    def retrace(self, bench: str, since: float) -> None:
        """After an event at `since` was declared or undone."""
        self._events.cache_clear()
        later = (
            select(
                *_o["analysis", "index", "slot", "round", "lineage"], *analyses.c["time", "crop"]
            )
            .join(analyses, analyses.c.id == _o.analysis)
            .where(analyses.c.time >= since, _o.lineage.is_not(None))
            .where(_o.slot.startswith(f"{bench}-r", autoescape=True))
        )
        keys, changes = [], []
        for one in fetch(self._connection, later):
            if (lineage := self._lineage(one["crop"], one["slot"], one["time"])) != one["lineage"]:
                keys += [(one["round"], one["lineage"]), (one["round"], lineage)]
                changes.append({"a": one["analysis"], "i": one["index"], "lineage": lineage})
        if changes:
            same = (_o.analysis == bindparam("a")) & (_o.index == bindparam("i"))
            self._connection.execute(observations.update().where(same), changes)
        self.refresh(keys)
        crops = self._connection.scalars(select(analyses.c.crop).distinct()).all()
        known = select(_m.lineage).distinct()
        for crop in crops:
            own = _m.lineage.startswith(f"{crop}/{bench}-r", autoescape=True)
            lineages = self._connection.scalars(known.where(own)).all()
            for start in range(0, len(lineages), _BATCH):
                self._follow(lineages[start : start + _BATCH], {})

    def _read_events(self, bench: str) -> list[Event]:
        stored = map(Event.model_validate, self._connection.scalars(_EVENTS, {"name": bench}))
        return sorted(stored, key=lambda event: (event.time, event.id))

    def _events_at(self, slot: str) -> list[Event]:
        return self._events(parts[0]) if (parts := split_slot(slot)) else []

    def _lineage(self, crop: str, slot: str, time: float) -> str:
        place, event = origin(slot, time, self._events_at(slot))
        return f"{crop}/{place}/{event.id if event else ''}"

    def _place_by_position(self, records: Sequence[Row]) -> None:
        seen = np.array([one["position"][:2] for one in records])
        (left, low), (right, high) = (seen.min(0) - 0.3).tolist(), (seen.max(0) + 0.3).tolist()
        p, crop = plants.c, records[0]["crop"]
        near = select(*p["lineage", "x", "y"]).where(
            p.x.between(left, right), p.y.between(low, high)
        )
        known = fetch(self._connection, near.where(p.crop == crop, p.slot.is_(None)))
        places = np.array([(one["x"], one["y"]) for one in known]).reshape(-1, 2)
        matches, shift = match_positions(seen, places)
        for one, match, (x, y) in zip(records, matches, seen + shift, strict=True):
            one["lineage"] = (
                f"{crop}/{x:.3f},{y:.3f}/" if match is None else known[match]["lineage"]
            )

    def _merged(self, name: str, lineages: Collection[str]) -> dict[Key, Row]:
        views = defaultdict(list)
        for view in fetch(self._connection, _VIEWS, in_round=name, lineages=lineages):
            views[view["lineage"]].append(view)
        if gone := [{"in_round": name, "of_lineage": one} for one in lineages if one not in views]:
            self._connection.execute(measurements.delete().where(_IS_KEY), gone)
        return {(name, lineage): merge(seen) for lineage, seen in views.items()}

    def _follow(self, lineages: Sequence[str], fresh: dict[Key, Row]) -> None:
        """Name the plant in each round of these lineages, and note what stands there now."""
        histories: dict[str, list[Any]] = {lineage: [] for lineage in lineages}
        for row in self._connection.execute(_HISTORY, {"lineages": lineages}).all():
            if (row[2], row[0]) not in fresh:
                histories[row[0]].append(row[1:])
        for (name, lineage), one in fresh.items():
            histories[lineage].append((one["time"], name, None, *_SUMMARY(one)))
        renamed, standing = [], []
        for lineage, history in histories.items():
            if not history:
                continue
            history.sort(key=itemgetter(0, 1))
            times, rounds, stored, missing, sizes, weights = zip(*history, strict=True)
            births = list(first_seen(zip(times, missing, sizes, strict=True)))
            ids = {born: born and plant_id(_origin_of(lineage), born) for born in set(births)}
            for name, before, born in zip(rounds, stored, births, strict=True):
                if new := fresh.get((name, lineage)):
                    new.update(plant=ids[born], revision=self._revision)
                elif before != ids[born]:
                    renamed.append({"in_round": name, "of_lineage": lineage, "plant": ids[born]})
            last = fresh.get((rounds[-1], lineage)) or self._stored(rounds[-1], lineage)
            grown = [
                (t, w)
                for t, w, b in zip(times, weights, births, strict=True)
                if w and b == births[-1]
            ]
            successor = births[-1] if len(ids.keys() - {None}) > 1 else None
            if now := self._standing(last | {"plant": ids[births[-1]]}, successor, grown):
                standing.append(now)
        put(self._connection, measurements, list(fresh.values()))
        if renamed:
            change = measurements.update().where(_IS_KEY).values(revision=self._revision)
            self._connection.execute(change, renamed)
        if left := set(lineages) - {one["lineage"] for one in standing}:
            self._connection.execute(plants.delete().where(plants.c.lineage.in_(left)))
        put(self._connection, plants, standing)

    def _stored(self, name: str, lineage: str) -> Row:
        query = measurements.select().where(_IS_KEY)
        return fetch(self._connection, query, in_round=name, of_lineage=lineage)[0]

    def _standing(self, last: Row, successor: float | None, grown: list[Any]) -> Row | None:
        """`successor` is when a plant was first seen that took another's place undeclared."""
        slot, event, traits = last["slot"], None, last["traits"]
        if slot:
            event = origin(slot, last["time"], declared := self._events_at(slot)).event
            cleared = event and event.kind != "replant" and not last["plant"]
            if cleared or not (slot := onward(slot, last["time"], declared)):
                return None
            x, y = last["position"][:2]
        else:
            x, y = map(float, _origin_of(last["lineage"]).split(","))
        bench = parts[0] if slot and (parts := split_slot(slot)) else None
        planted = event.time.timestamp() if event and event.kind == "replant" else None
        return last | {
            "slot": slot,
            "bench": bench,
            "x": x,
            "y": y,
            "cohort": f"{bench}/{event and event.id}/{successor and int(successor // 86400)}",
            "planted": None if successor else planted,
            "greenness": value_of(traits, "ngrdi"),
            "celsius": value_of(traits, "leaf_temperature"),
            "values": {name: trait["value"] for name, trait in traits.items()},
            "history": np.array(grown, "<f8").tobytes(),
        }


_SUMMARY = itemgetter("missing", "size", "weight")


def _origin_of(lineage: str) -> str:
    return lineage.partition("/")[2].rpartition("/")[0]
