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
