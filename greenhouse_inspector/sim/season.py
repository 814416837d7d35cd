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
from greenhouse_inspector.core.site import Site, split_slot
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records.growth import LETTUCE

_TYPICAL_AGE = 28  # days at which the reference crop is as heavy as the reference site's plants
_LATE_DAYS = 4
_TROUBLE_SHARE = 0.012
WIDTH_POWER = 0.3  # of the weight
_POWERS = {"kg": 1.0, "m3": 1.0, "m2": 2 * WIDTH_POWER, "m": WIDTH_POWER}


def in_season(site: Site, today: date) -> Site:
    """With planting dates to suit today, every second bench running late, and some sick plants."""
    benches = [
        bench.model_copy(update={"planted": today - timedelta(_TYPICAL_AGE + _LATE_DAYS * (i % 2))})
        for i, bench in enumerate(site.benches)
    ]
    share = site.simulation.trouble_share or _TROUBLE_SHARE
    sowing = site.simulation.model_copy(update={"trouble_share": share})
    return site.model_copy(update={"benches": tuple(benches), "simulation": sowing})


def earlier_patrols(
    survey: Sequence[Observation], days: int, seed: int
) -> Iterator[tuple[str, list[Observation]]]:
    """Oldest first. A slot that the survey found bare stays so."""
    rng = np.random.default_rng([seed, 3])
    for ago in range(days - 1, 0, -1):
        began = (survey[0].time or datetime.now()) - timedelta(ago)
        patrol, found = str(ULID.from_datetime(began)), []
        shares = LETTUCE.weight(_TYPICAL_AGE - ago) / LETTUCE.weight(_TYPICAL_AGE)
        for _, seen in groupby(survey, lambda one: one.capture):
            capture = str(ULID.from_datetime(began))
            for one in (one for one in seen if one.slot and split_slot(one.slot)):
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
