"""What the pages share: the store, the robots, and answers kept until the store changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Protocol, TypeVar, cast

import numpy as np
from fastapi import Depends, Request

from greenhouse_inspector.console.chores import Preferences
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.core.traits import for_people
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.records import reading
from greenhouse_inspector.records.forecast import Cohort, Forecast, cohorts, forecast
from greenhouse_inspector.records.growth import DAY
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Whereabouts

Result = TypeVar("Result")
DAYS_TO_HARVEST = "days_to_harvest"


class Robot(Protocol):
    def whereabouts(self) -> Whereabouts: ...

    def start(self, orders: Orders) -> None: ...

    def obey(self, command: str) -> None: ...


@dataclass
class Greenhouse:
    store: Store
    workspace: Workspace
    robots: Mapping[str, Robot] = field(default_factory=dict)
    _kept: dict[str, tuple[int, object]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.preferences = Preferences(self.workspace)

    def benches(self) -> dict[str, Bench]:
        return self._fresh("benches", self.store.benches)

    def standing(self) -> reading.Standing:
        return self._fresh("standing", lambda: reading.Standing(self.store))

    def cohorts(self) -> list[Cohort]:
        return self._fresh("cohorts", lambda: cohorts(self.store, self.benches()))

    def forecast(self) -> Forecast:
        today = date.today()
        return self._fresh(f"forecast {today.day}", lambda: forecast(self.cohorts(), today))

    def units(self) -> dict[str, str]:
        return self._fresh("units", lambda: reading.trait_names(self.store))

    def map(self, trait: str, now: float) -> dict[str, Any]:
        revision, standing = self.store.revision(), self.standing()
        known = TRAITS[trait].unit if trait in TRAITS else self.units().get(trait, "1")
        columns, (unit, factor) = standing.columns, for_people(known)
        if trait == DAYS_TO_HARVEST:
            ready, unit = self._fresh("ready", self._ready), "days"
            values = [ready.get(name) for name in columns["lineage"]]
            values = [when and round(max(when - now, 0) / DAY, 1) for when in values]
        else:
            values = [
                value * factor if isinstance(value, float) else value
                for value in standing.values(self.store, trait)
            ]
        x, y = standing.places(self.benches()).round(3).T.tolist()
        outlines = {
            name: b.corners()[:, :2].round(3).tolist() for name, b in self.benches().items()
        }
        return {name: columns[name] for name in ("plant", "slot", "size")} | {
            "revision": revision,
            "benches": outlines,
            "x": x,
            "y": y,
            "value": values,
            "unit": unit,
            "alerts": {kind: np.flatnonzero(on).tolist() for kind, on in standing.alerts.items()},
        }

    def _ready(self) -> dict[str, float]:
        return {
            plant["lineage"]: when
            for cohort in self.cohorts()
            for plant, when in zip(cohort.members, cohort.likely().tolist(), strict=True)
            if when < cohort.growth.times[-1]
        }

    def _fresh(self, name: str, make: Callable[[], Result]) -> Result:
        revision = self.store.revision()
        if (kept := self._kept.get(name)) is None or kept[0] != revision:
            kept = self._kept[name] = revision, make()
        return cast(Result, kept[1])


def _of(request: Request) -> Greenhouse:
    return cast(Greenhouse, request.app.state.greenhouse)


Here = Annotated[Greenhouse, Depends(_of)]
