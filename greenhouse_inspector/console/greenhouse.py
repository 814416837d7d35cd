"""What the pages share: the store, the robots, and answers kept until the store changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from greenhouse_inspector.console.chores import Preferences
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.core.traits import for_people
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.records import findings, reading, spraying
from greenhouse_inspector.records.database import Row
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

    def counts(self) -> list[Row]:
        return self._fresh("counts", lambda: findings.latest_counts(self.store))

    def hot_spots(self) -> list[Row]:
        return self._fresh("spots", lambda: findings.hot_spots(self.store, self.benches()))

    def prescription(self) -> spraying.Prescription:
        return self._fresh("spray", lambda: spraying.prescription(self.store))

    def alerts(self) -> list[Row]:
        return findings.as_alerts(self.hot_spots()) + self.standing().troubled()

    def main_trait(self) -> str:
        """What the map shows first."""
        known = self.units()
        return next(
            (n for n in ("fresh_weight", "spray_volume") if n in known),
            next(iter(known), "fresh_weight"),
        )

    def units(self) -> dict[str, str]:
        return self._fresh("units", lambda: reading.trait_names(self.store))

    def map(self, trait: str, now: float) -> dict[str, Any]:
        revision, standing = self.store.revision(), self.standing()
        known = TRAITS[trait].unit if trait in TRAITS else self.units().get(trait, "1")
        columns = standing.columns
        if trait == DAYS_TO_HARVEST:
            ready, unit = self._fresh("ready", self._ready), "days"
            values = [ready.get(name) for name in columns["lineage"]]
            values = [when and round(max(when - now, 0) / DAY, 1) for when in values]
        else:
            given = standing.values(self.store, trait)
            unit, factor = for_people(known, next((v for v in given if isinstance(v, float)), 0))
            values = [value * factor if isinstance(value, float) else value for value in given]
        x, y = standing.places(self.benches()).round(3).T.tolist()
        outlines = {
            name: b.corners()[:, :2].round(3).tolist() for name, b in self.benches().items()
        }
        crowns = {name: b.spacing for name, b in self.benches().items() if b.tree_width}
        sizes = columns["size"]
        if crowns:
            widths = zip(sizes, columns["bench"], standing.values(self.store, "width"), strict=True)
            sizes = [
                width or crowns[bench] / 2 if bench in crowns else size
                for size, bench, width in widths
            ]
        return {name: columns[name] for name in ("plant", "slot")} | {
            "size": sizes,
            "spots": [(spot["x"], spot["y"], spot["radius"]) for spot in self.hot_spots()],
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
