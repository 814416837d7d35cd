"""When each bench is ready, and how many kilograms each week brings."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from sqlalchemy import select

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.records.database import Row
from greenhouse_inspector.records.growth import Growth, fit_growth
from greenhouse_inspector.records.schema import plants
from greenhouse_inspector.records.store import Store

WEEKS = 6
_QUANTILES = 0.5, 0.05, 0.95


class Day(BaseModel):
    """With a 90 % interval. None is beyond the forecast's horizon."""

    likely: date | None
    earliest: date | None
    latest: date | None


class Planting(BaseModel):
    bench: str | None
    planted: date | None
    plants: int
    weight: float  # kilograms, of the typical plant when it was last measured
    target: float
    measured: date
    ready: Day


class Week(BaseModel):
    """The first also holds what is ready already."""

    starting: date
    plants: int
    kilograms: float
    low: float
    high: float


class Forecast(BaseModel):
    plantings: list[Planting]
    weeks: list[Week]


class Cohort(NamedTuple):
    members: list[Row]
    growth: Growth
    target: float  # kilograms

    def day(self, plant: int | None = None) -> Day:
        draws = self.growth.ready(self.target, None if plant is None else [plant])
        likely, earliest, latest = (
            local_day(when) if when < self.growth.times[-1] else None
            for when in np.quantile(draws, _QUANTILES)
        )
        return Day(likely=likely, earliest=earliest, latest=latest)

    def likely(self) -> Array:
        """The time at which each plant is most likely ready."""
        ages = self.growth.curve.age(self.target / np.exp(self.growth.offsets))
        typical = np.maximum.accumulate(np.median(self.growth.ages, axis=0))
        return np.asarray(np.interp(ages, typical, self.growth.times))

    def ready(self) -> Array:
        return self.growth.ready(self.target, np.arange(len(self.members)))


def cohorts(store: Store, benches: Mapping[str, Bench], only: str | None = None) -> list[Cohort]:
    p = plants.c
    query = select(*p["lineage", "cohort", "bench", "planted", "weight", "history"]).where(
        ~p.missing
    )
    groups = defaultdict(list)
    for row in store.rows(query.where(*[p.cohort == only] * bool(only)).order_by(p.lineage)):
        groups[row["cohort"]].append(row)
    found = []
    for members in groups.values():
        histories = [np.frombuffer(one["history"], "<f8").reshape(-1, 2) for one in members]
        if growth := fit_growth(histories, members[0]["planted"]):
            bench = benches.get(members[0]["bench"])
            grams = bench.harvest_grams if bench else Bench.model_fields["harvest_grams"].default
            found.append(Cohort(members, growth, grams / 1000))
    return found


def forecast(growing: list[Cohort], today: date) -> Forecast:
    """A head counts at its target weight in the week when it reaches it, or at more if it has."""
    monday = today - timedelta(today.weekday())
    starts = [monday + timedelta(weeks=week) for week in range(WEEKS + 1)]
    ends = [datetime.combine(day, time()).timestamp() for day in starts[1:]]
    plantings, counts, kilograms = [], np.zeros((1, WEEKS)), np.zeros((1, WEEKS))
    for cohort in growing:
        first, (times, weights) = cohort.members[0], cohort.growth.measured
        plantings.append(
            Planting(
                bench=first["bench"],
                planted=first["planted"] and local_day(first["planted"]),
                plants=len(cohort.members),
                weight=weights[-1],
                target=cohort.target,
                measured=local_day(times[-1]),
                ready=cohort.day(),
            )
        )
        ready = cohort.ready()
        week = np.where(ready < cohort.growth.times[-1], np.searchsorted(ends, ready), WEEKS)
        heads = np.array([max(one["weight"] or 0, cohort.target) for one in cohort.members])
        counts = counts + np.stack([(week == w).sum(axis=1) for w in range(WEEKS)], axis=1)
        kilograms = kilograms + np.stack([(week == w) @ heads for w in range(WEEKS)], axis=1)
    low, high = np.quantile(kilograms, _QUANTILES[1:], axis=0)
    rows = zip(starts, counts.mean(axis=0), kilograms.mean(axis=0), low, high, strict=False)
    return Forecast(
        plantings=sorted(
            plantings, key=lambda one: (one.ready.likely or date.max, one.bench or "")
        ),
        weeks=[
            Week(starting=day, plants=round(n), kilograms=kg, low=min(a, kg), high=max(b, kg))
            for day, n, kg, a, b in rows
        ],
    )


def local_day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds).date()
