"""What a crop declares about each thing that it measures."""

from collections.abc import Mapping
from dataclasses import dataclass

WORD = "word"  # the unit of a trait whose values are words
# Messages and JSON are SI. People see these units, times these factors.
_FOR_PEOPLE = {"m": ("mm", 1e3), "m2": ("cm2", 1e4), "m3": ("cm3", 1e6), "kg": ("g", 1e3)}


@dataclass(frozen=True)
class Value:
    value: float | str
    unit: str
    low: float | None = None  # with `high`, a 90 % interval
    high: float | None = None


@dataclass(frozen=True)
class Trait:
    name: str
    unit: str
    plausible: tuple[float, float]
    method: str

    def admits(self, value: float) -> bool:
        return self.plausible[0] <= value <= self.plausible[1]


def by_name(*traits: Trait) -> dict[str, Trait]:
    return {trait.name: trait for trait in traits}


def valued(
    declared: Mapping[str, Trait], values: Mapping[str, object]
) -> tuple[dict[str, Value], tuple[str, ...]]:
    """The values that are known and plausible, with their units, and a flag if one was not."""
    traits = {
        name: Value(value if isinstance(value, str) else float(value), declared[name].unit)  # type: ignore[arg-type]
        for name, value in values.items()
        if value is not None
    }
    wrong = [
        n
        for n, t in traits.items()
        if not isinstance(t.value, str) and not declared[n].admits(t.value)
    ]
    return {n: t for n, t in traits.items() if n not in wrong}, ("implausible_size",) * bool(wrong)


def for_people(unit: str, typical: float = 0.0) -> tuple[str, float]:
    """The unit to show, and the factor to it. Things the size of trees stay in metres."""
    if typical >= {"m": 1, "m3": 0.2}.get(unit, float("inf")):
        return unit, 1.0
    return _FOR_PEOPLE.get(unit, (unit, 1.0))


def readable(trait: Value | None) -> str:
    if trait is None or isinstance(trait.value, str):
        return "-" if trait is None else str(trait.value)
    unit, factor = for_people(trait.unit, trait.value)
    size = abs(trait.value * factor)
    usual = 1 if size < 10 else 0
    digits = {"1": 3 if size % 1 else 0, "degC": 1, "m": 2, "m3": 2}.get(unit, usual)
    text = f"{trait.value * factor:.{digits}f}" + f" {unit.replace('deg', '°')}" * (unit != "1")
    if trait.low is None or trait.high is None:
        return text
    return f"{text} ({trait.low * factor:.{digits}f}-{trait.high * factor:.{digits}f})"
