"""Fills a store with the days before one rendered survey, so that there is growth to look at.

Those days are not rendered. Each is the survey's own values, taken back along the growth curve.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby

import numpy as np
from ulid import ULID

from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.site import Site, Sowing
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records.growth import LETTUCE

_LATE_DAYS = 4
_NEARLY_READY = Sowing(plant_width=(0.22, 0.28), trouble_share=0.012)
_POWERS = {"kg": 1.0, "m3": 1.0, "m2": 0.6, "m": 0.3}  # of the weight


def in_season(site: Site) -> Site:
    """A crop near its harvest with a few sick plants, unless the site asks for another."""
    asked = site.simulation.model_dump(exclude_defaults=True)
    benches = tuple(bench.model_copy(update={"planted": None}) for bench in site.benches)
    sowing = _NEARLY_READY.model_copy(update=asked)
    return site.model_copy(update={"benches": benches, "simulation": sowing})


def age_of(survey: Sequence[Observation]) -> float:
    weights = [float(w.value) for one in survey if (w := one.traits.get("fresh_weight"))]
    return float(LETTUCE.age(np.median(weights or [0.0])))


def dated(site: Site, age: float) -> Site:
    """With planting dates that suit the age, and every second bench running late."""
    benches = [
        bench.model_copy(
            update={"planted": date.today() - timedelta(round(age) + _LATE_DAYS * (i % 2))}
        )
        for i, bench in enumerate(site.benches)
    ]
    return site.model_copy(update={"benches": tuple(benches)})


def earlier_patrols(
    survey: Sequence[Observation], days: int, seed: int
) -> Iterator[tuple[str, list[Observation]]]:
    """Oldest first, and none from before planting. A slot that the survey found bare stays so."""
    age = age_of(survey)
    rng = np.random.default_rng([seed, 3])
    for ago in range(min(days, int(age) - 2) - 1, 0, -1):
        began = (survey[0].time or datetime.now()) - timedelta(ago)
        patrol, found = str(ULID.from_datetime(began)), []
        shares = LETTUCE.weight(age - ago) / LETTUCE.weight(age)
        for _, seen in groupby(survey, lambda one: one.capture):
            capture = str(ULID.from_datetime(began))
            for one in (one for one in seen if one.slot):
                share = float(shares * rng.lognormal(0, 0.06))
                found.append(
                    replace(
                        one,
                        source="back-cast",
                        capture=capture,
                        patrol=patrol,
                        time=one.time and one.time - timedelta(ago),
                        box=None,
                        traits={name: _shrunk(value, share) for name, value in one.traits.items()},
                        flags=(*one.flags, "back_cast"),
                        models={},
                        features={},
                    )
                )
        yield patrol, found


def _shrunk(trait: Value, share: float) -> Value:
    factor = share ** _POWERS.get(trait.unit, 0)
    low, high = (end and end * factor for end in (trait.low, trait.high))
    return Value(float(trait.value) * factor, trait.unit, low, high)
