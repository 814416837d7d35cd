"""Which happenings most plausibly bear on each kind of anomaly."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from greenhouse_inspector.core.counting import row_of
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.records.leads.diary import Diary
from greenhouse_inspector.records.leads.meaning import Encode, causes_in
from greenhouse_inspector.records.leads.weather import Happening, spells

BEARING = {
    "damaged": {
        "hail": 1,
        "missed_spray": 0.95,
        "wetness": 0.85,
        "pests": 0.8,
        "heat": 0.65,
        "frost": 0.4,
    },
    "misshapen": {"frost": 1, "pollination": 0.95, "hail": 0.5, "pests": 0.5, "drought": 0.3},
    "small": {"drought": 1, "crop_load": 1, "heat": 0.55, "frost": 0.45, "pollination": 0.4},
}
_SEASON = timedelta(230)
_AROUND_BLOOM = timedelta(21)
_LONGEST_SPRAY_GAP = timedelta(18)
_SMALL = 0.06  # metres
_NAMED_BLOCKS = re.compile(
    r"\b(?:[Bb]lock|[Rr]ow)s? ((?:[A-Z]\d*|\d+)(?:(?:, | and | & |/)(?:[A-Z]\d*|\d+))*)\b"
)


class Anomaly(NamedTuple):
    kind: str
    block: str
    day: date
    fruit: int | None = None


def anomalies(apples: Iterable[Observation], today: date) -> list[Anomaly]:
    """Of each row's last day with any apples."""
    found = [
        (row_of(one), one.time.date() if one.time else today, one)
        for one in apples
        if one.label == "apple"
    ]
    last: dict[str, tuple[date, str | None]] = {}
    for row, day, one in found:
        last[row] = max(last.get(row, (day, "")), (day, one.patrol or ""))
    counts: Counter[tuple[str, str, date]] = Counter()
    for row, day, one in found:
        if (day, one.patrol or "") == last[row]:
            small = "diameter" in one.traits and float(one.traits["diameter"].value) < _SMALL
            counts.update(
                (kind, row, day) for kind in (*one.flags, *["small"] * small) if kind in BEARING
            )
    return [
        Anomaly(*key, number)
        for key, number in sorted(counts.items(), key=lambda pair: pair[0][1::-1])
    ]


def happenings(diary: Diary, encode: Encode) -> list[Happening]:
    said = causes_in([entry.text for entry in diary.entries], encode)
    found = list(spells(diary.readings))
    for entry, causes in zip(diary.entries, said, strict=True):
        block = entry.block or " ".join(_NAMED_BLOCKS.findall(entry.text))
        found += [
            Happening(cause, entry.day, entry.day, sure, entry.text, entry.where, block)
            for cause, sure in causes.items()
        ]
    return found


def leads(
    anomaly: Anomaly, known: Sequence[Happening], bloom: date | None, most: int
) -> list[tuple[float, Happening]]:
    """Best first, with their scores. Each cause gets its turn before any gets a second."""
    season = [
        one
        for one in known
        if anomaly.day - _SEASON <= one.last
        and one.first <= anomaly.day
        and _is_of(one.block, anomaly.block)
    ]
    noted = sorted(one.first for one in season if one.cause == "bloom")
    bloom = bloom or (noted[len(noted) // 2] if noted else None)
    scored = [
        (round(weight * one.strength * _timeliness(one, bloom, anomaly.day), 3), one)
        for one in (*season, *_spray_gaps(season))
        if (weight := BEARING[anomaly.kind].get(one.cause))
    ]
    turns: Counter[str] = Counter()
    ranked = []
    for score, one in sorted((pair for pair in scored if pair[0] > 0.1), key=lambda pair: -pair[0]):
        ranked.append((turns[one.cause], -score, one))
        turns[one.cause] += 1
    return sorted(
        ((-score, one) for _, score, one in sorted(ranked)[:most]), key=lambda pair: -pair[0]
    )


def _is_of(named: str, block: str) -> bool:
    if not block or named.lower() in ("", "all", "whole farm", block.lower()):
        return True
    return block.lower() in re.split(r"[\s,;/&+]+", named.lower())


def _timeliness(one: Happening, bloom: date | None, seen: date) -> float:
    """Frost and bees matter at bloom, and the rest once there is fruit to mark."""
    at_bloom = one.cause in ("frost", "pollination")
    if bloom is None:  # which is three and a half to six and a half months before the fruit is seen
        return (0.8 if 100 <= (seen - one.first).days <= 195 else 0.15) if at_bloom else 1
    if one.last < bloom - _AROUND_BLOOM:
        return 0
    return 0.15 if at_bloom and one.first > bloom + _AROUND_BLOOM else 1


def _spray_gaps(season: Sequence[Happening]) -> Iterator[Happening]:
    """A long gap in a spray log matters if the leaves were wet in it."""
    sprays = sorted((one for one in season if one.cause == "spray"), key=lambda one: one.first)
    for before, after in pairwise(sprays if len(sprays) > 2 else ()):
        bare = before.first + timedelta(10)
        wet = any(
            one.cause == "wetness" and bare < one.last and one.first < after.first for one in season
        )
        if wet and (gap := after.first - before.first) > _LONGEST_SPRAY_GAP:
            quote = f"{gap.days} days, some wet, with no spray logged after: {before.quote}"
            yield Happening("missed_spray", before.first, after.first, 0.7, quote, before.where)
