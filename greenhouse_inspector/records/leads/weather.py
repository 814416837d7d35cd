"""Spells of weather that mark fruit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from greenhouse_inspector.records.leads.diary import Reading


class Happening(NamedTuple):
    cause: str
    first: date
    last: date
    strength: float  # up to 1
    quote: str
    where: str
    block: str = ""


class _Spell(NamedTuple):
    cause: str
    measure: str
    holds: Callable[[float], bool]
    fewest_days: int
    strength: Callable[[Sequence[float]], float]
    quote: Callable[[Sequence[float]], str]


# Blossom is killed from about -2 C, scab infects after 9 wet hours, and skin scorches above 32 C.
_SPELLS = (
    _Spell(
        "frost",
        "low",
        lambda t: t <= -0.5,
        1,
        lambda ts: 0.5 - min(ts) / 6,
        lambda ts: f"down to {min(ts):.1f} C",
    ),
    _Spell(
        "heat",
        "high",
        lambda t: t >= 32,
        1,
        lambda ts: 0.4 + (max(ts) - 32) / 15 + len(ts) / 20,
        lambda ts: f"up to {max(ts):.1f} C",
    ),
    _Spell("hail", "hail", lambda h: h > 0, 1, lambda _: 1, lambda _: "hail recorded"),
    _Spell(
        "wetness",
        "wetness",
        lambda h: h >= 9,
        1,
        lambda hs: 0.3 + sum(hs) / 80,
        lambda hs: f"leaves wet for {sum(hs):.0f} h",
    ),
    _Spell(
        "wetness",
        "rain",
        lambda mm: mm >= 2,
        3,
        lambda mms: 0.3 + len(mms) / 15,
        lambda mms: f"{sum(mms):.0f} mm of rain",
    ),
    _Spell(
        "drought",
        "rain",
        lambda mm: mm < 1,
        21,
        lambda mms: len(mms) / 60,
        lambda _: "no day with 1 mm of rain",
    ),
)


def spells(readings: Sequence[Reading]) -> Iterator[Happening]:
    days = _by_day(readings)
    senses_leaves = any("wetness" in one.values for one in days)
    for spell in _SPELLS:
        if spell.cause == "wetness" and spell.measure == "rain" and senses_leaves:
            continue
        chosen = [
            one
            for one in days
            if spell.measure in one.values and spell.holds(one.values[spell.measure])
        ]
        for _, numbered in groupby(
            enumerate(chosen), lambda pair: pair[1].day.toordinal() - pair[0]
        ):
            run = [one for _, one in numbered]
            if len(values := [one.values[spell.measure] for one in run]) >= spell.fewest_days:
                quote = spell.quote(values) + f", over {len(run)} days" * (len(run) > 1)
                yield Happening(
                    spell.cause,
                    run[0].day,
                    run[-1].day,
                    min(spell.strength(values), 1),
                    quote,
                    run[0].where,
                )


def _by_day(readings: Sequence[Reading]) -> list[Reading]:
    """Readings by the hour are gathered into days. Two files of one day are not added up."""
    gathered = defaultdict(list)
    for one in readings:
        gathered[one.day, one.where.rpartition(":")[0]].append(one)
    days: dict[date, Reading] = {}
    for (day, _), same in sorted(gathered.items()):
        columns = defaultdict(list)
        for name, value in (pair for one in same for pair in one.values.items()):
            for key in ("low", "high") if name == "temperature" else (name,):
                columns[key].append(value)
        values = {
            name: {"low": min, "high": max}.get(name, sum)(some) for name, some in columns.items()
        }
        if len(wet := columns.get("wetness", [])) >= 20:  # a sensor's state, and not its hours
            values["wetness"] = 24 * sum(value > 0 for value in wet) / len(wet)
        earlier = days.get(day, Reading(day, {}, same[0].where))
        days[day] = Reading(day, {**values, **earlier.values}, earlier.where)
    return list(days.values())
