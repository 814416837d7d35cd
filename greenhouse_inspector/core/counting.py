"""Counts of records by row and kind."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from greenhouse_inspector.core.observation import Observation

Counts = Counter[tuple[str, str, str]]  # by crop, row and kind


def count(found: Iterable[Observation]) -> Counts:
    """A thing's kind is its grade or class if it has one. Without a row, its file stands in."""
    counts: Counts = Counter()
    for one in found:
        if {"not_followed", "missing"}.isdisjoint(one.flags) and one.label != "defect":
            named = (one.traits.get(name) for name in ("grade", "size_class"))
            kind = next((f"{one.label} {trait.value}" for trait in named if trait), one.label)
            counts[one.crop, row_of(one), kind] += 1
    return counts


def row_of(one: Observation) -> str:
    if row := one.traits.get("row"):
        return str(row.value)
    if one.slot:
        return one.slot.rpartition("-r")[0]
    source = PurePath(one.source)
    return source.name.rpartition("#")[0] or source.parent.name
