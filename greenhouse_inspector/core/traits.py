"""What a crop declares about each thing that it measures."""

from dataclasses import dataclass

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


def for_people(unit: str) -> tuple[str, float]:
    return _FOR_PEOPLE.get(unit, (unit, 1.0))


def readable(trait: Value | None) -> str:
    if trait is None or isinstance(trait.value, str):
        return "-" if trait is None else str(trait.value)
    unit, factor = for_people(trait.unit)
    size = abs(trait.value * factor)
    digits = 3 if unit == "1" and size % 1 else 1 if unit == "degC" or size < 10 else 0
    text = f"{trait.value * factor:.{digits}f}" + f" {unit.replace('deg', '°')}" * (unit != "1")
    if trait.low is None or trait.high is None:
        return text
    return f"{text} ({trait.low * factor:.{digits}f}-{trait.high * factor:.{digits}f})"
