"""Fruit, pests and whatever else a crop followed that has no slot: counts, and hot spots."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sqlalchemy import func, select

from greenhouse_inspector.core.counting import count, row_of
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.records.database import Row
from greenhouse_inspector.records.growth import DAY
from greenhouse_inspector.records.schema import analyses, observations
from greenhouse_inspector.records.store import Store, iso_time

HOT_SPOT_DAYS = 7
_HOT_SPOT_REACH = 0.4  # metres between findings of one spot
_NOT_LETTUCE = analyses.c.crop != "lettuce"  # which has none, and most of the rows


def latest_counts(store: Store, patrol: str | None = None) -> list[Row]:
    """For each crop and row, those of the last patrol or day that found anything in it."""
    rounds: dict[tuple[str, str], dict[str, dict[object, Observation]]] = defaultdict(dict)
    for one in _recent(store, patrol):
        name = one.patrol or (one.time.date().isoformat() if one.time else "")
        # Both sides of a tree are one tree.
        rounds[one.crop, row_of(one)].setdefault(name, {})[one.slot or (one.capture, one.index)] = (
            one
        )
    rows = []
    for _, found in sorted(rounds.items()):
        last = max(found.values(), key=lambda some: _when(some.values()) or 0)
        for (crop, row, kind), number in sorted(count(last.values()).items()):
            rows.append(
                {
                    "crop": crop,
                    "row": row,
                    "kind": kind,
                    "count": number,
                    "time": iso_time(_when(last.values())),
                }
            )
    return rows


def hot_spots(store: Store, benches: Mapping[str, Bench]) -> list[Row]:
    """Harmful findings that lie together, worst first. Each is counted on its last patrol."""
    harmful = [one for one in _recent(store) if "harmful" in one.flags and one.frame == "map"]
    if not harmful:
        return []
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    places = np.array([one.position for one in harmful])[:, :2]
    tree = KDTree(places)
    _, groups = connected_components(
        tree.sparse_distance_matrix(tree, _HOT_SPOT_REACH), directed=False
    )
    slots = [slot for bench in benches.values() for slot in bench.slots()]
    slot_tree = KDTree([slot.position[:2] for slot in slots]) if slots else None
    spots = []
    for group in range(groups.max() + 1):
        members = [harmful[index] for index in np.flatnonzero(groups == group)]
        newest = max(members, key=lambda one: _when([one]) or 0)
        members = [one for one in members if one.patrol == newest.patrol]
        worst = max(members, key=lambda one: one.score or 0)
        here = np.array([one.position for one in members])[:, :2]
        near = (
            [slots[i].name for i, _ in Counter(slot_tree.query(here)[1].tolist()).most_common()]
            if slot_tree
            else []
        )
        x, y = here.mean(axis=0).round(3).tolist()
        spots.append(
            {
                "x": x,
                "y": y,
                "radius": round(float(np.linalg.norm(here - (x, y), axis=1).max()), 3),
                "slots": near,
                "findings": len(members),
                "kinds": dict(Counter(one.label for one in members).most_common()),
                "time": iso_time(_when(members)),
                "crop": worst.crop,
                "capture": worst.capture,
                "index": worst.index,
            }
        )
    return sorted(spots, key=lambda spot: -spot["findings"])


def as_alerts(spots: Sequence[Row]) -> list[Row]:
    """In the form of a plant's alerts. A spot that is near no slot has no name to go by."""
    return [
        {
            "alert": "pest",
            "plant": None,
            "slot": spot["slots"][0],
            "bench": spot["slots"][0].rpartition("-r")[0],
        }
        | {name: spot[name] for name in ("crop", "time")}
        for spot in spots
        if spot["slots"] and spot["time"]
    ]


def slots_to_revisit(spots: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(slot for spot in spots for slot in spot["slots"]))


def _recent(store: Store, patrol: str | None = None) -> Iterable[Observation]:
    """A patrol's, or those of the week that ends with the newest capture."""
    if patrol:
        return _by_last_models(store.observations(patrol, False, _NOT_LETTUCE))
    newest = store.rows(select(func.max(analyses.c.time).label("time")))[0]["time"] or 0
    lately = analyses.c.time.is_(None) | (analyses.c.time > newest - HOT_SPOT_DAYS * DAY)
    chosen = select(analyses.c.id).where(_NOT_LETTUCE, lately)
    return _by_last_models(store.observations(None, False, observations.c.analysis.in_(chosen)))


def _by_last_models(stored: Iterable[Observation]) -> list[Observation]:
    """Other models pick other best views of a patrol or a video, which replace none of the old."""

    def run(one: Observation) -> tuple[str, str] | None:
        name = one.patrol or one.source.rpartition("#")[0]
        return (one.crop, name) if name and one.track is not None else None

    found = list(stored)
    last = {run(one): one.models for one in found}
    return [one for one in found if not run(one) or one.models == last[run(one)]]


def _when(found: Iterable[Observation]) -> float | None:
    return max((one.time.timestamp() for one in found if one.time), default=None)
