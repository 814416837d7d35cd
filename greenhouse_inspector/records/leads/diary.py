"""A grower's notes, logs and weather tables, as dated entries and readings."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.sheets import (
    Cell,
    Sheet,
    possible_dates,
    read_sheet,
    read_text,
    text,
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATED = re.compile(
    rf"[\s#*\[-]*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
    rf"(\d{{1,4}}[-./]\d{{1,2}}[-./]\d{{1,4}}|(?:{_DAY}\.?\s+{_MONTH}|{_MONTH}\s+{_DAY}\b)(?:,?\s+\d{{4}})?)"
    r"[\s*\]:,.\u2013\u2014-]*(.*)",
    re.IGNORECASE,
)
_NO_READING = ("", "-", "na", "n/a", "nan", "m")
_WORDS_AS_NUMBERS = {
    "yes": 1.0,
    "y": 1.0,
    "x": 1.0,
    "true": 1.0,
    "no": 0.0,
    "n": 0.0,
    "false": 0.0,
    "t": 0.0,
    "trace": 0.0,
}


def _heading(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern).search


_IS_HEAT = r"(?=.*\b(t|temp\w*|air|c|f)\b)"
_COLUMNS = {
    "date": _heading(r"^(date|day|datum|datetime|timestamp|when)\b"),
    "block": _heading(r"^(block|row|orchard|field|plot)s?$"),
    "low": _heading(rf"^t ?min\b|^(min|minimum|low)$|{_IS_HEAT}.*\b(min|minimum|low)\b"),
    "high": _heading(rf"^t ?max\b|^(max|maximum|high)$|{_IS_HEAT}.*\b(max|maximum|high)\b"),
    "temperature": _heading(r"^(air )?(t|temp|temperature)( (deg ?)?[cf])?$"),
    "rain": _heading(r"^(rain|rainfall|precip\w*|prcp)\b"),
    "wetness": _heading(r"\b(wetness|leaf wet|lwd|wet hours)\b"),
    "hail": _heading(r"^hail\b"),
}
_READINGS = ("low", "high", "temperature", "rain", "wetness", "hail")


@dataclass(frozen=True)
class Entry:
    day: date
    text: str
    where: str  # file and line
    block: str = ""


@dataclass(frozen=True)
class Reading:
    """Degrees Celsius, millimetres and hours."""

    day: date
    values: Mapping[str, float]
    where: str


@dataclass
class Diary:
    entries: list[Entry] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)

    def read(self, path: Path, year: int) -> None:
        """`year` is for notes that name none."""
        with blaming(path):
            before = len(self.entries) + len(self.readings)
            if path.suffix.lower() in (".txt", ".md"):
                self._read_notes(path, year)
            else:
                self._read_table(read_sheet(path, _COLUMNS, ("date",), rest=True), path.name)
            if before == len(self.entries) + len(self.readings):
                raise InputError(
                    "nothing in it is dated; start each entry with a date, as 2027-04-21"
                )

    def _read_notes(self, path: Path, year: int) -> None:
        """A line that starts with a date begins an entry, and lines with none share that date."""
        spelled: dict[int, Cell] = {}
        written = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if dated := _DATED.fullmatch(line):
                given = re.search(r"\d{4}", dated[1])
                year, whole = (
                    int(given[0]) if given else year,
                    given or not re.search("[a-zA-Z]", dated[1]),
                )
                spelled[number], line = dated[1] if whole else f"{dated[1]} {year}", dated[2]
            elif heading := re.fullmatch(r"#.*\b(20\d\d)\b.*|\s*(20\d\d)\s*", line):
                year, line = int(heading[1] or heading[2]), ""
            if spelled and (said := " ".join(line.split()).strip(" -*")):
                written.append((next(reversed(spelled)), number, said))
        days = _days(spelled)
        self.entries += [Entry(days[at], said, f"{path.name}:{line}") for at, line, said in written]

    def _read_table(self, sheet: Sheet, name: str) -> None:
        days, day = (
            _days({line: row["date"] for line, row in sheet.rows.items() if text(row["date"])}),
            None,
        )
        for line, row in sheet.rows.items():
            if not (day := days.get(line, day)):  # an empty date repeats the one above
                raise InputError(f"line {line} has no date")
            given = (key for key in _READINGS if text(row.get(key, "")).lower() not in _NO_READING)
            if values := {key: _number(row[key], key, sheet.headings[key], line) for key in given}:
                self.readings.append(Reading(day, values, f"{name}:{line}"))
            words = [
                text(c)
                for key, c in row.items()
                if key not in _COLUMNS and re.search(r"[^\W\d]", text(c))
            ]
            if words:
                self.entries.append(
                    Entry(day, ", ".join(words), f"{name}:{line}", text(row.get("block", "")))
                )


def _days(spelled: Mapping[int, Cell]) -> dict[int, date]:
    """Day or month first, whichever the file's other dates show or keeps them in order."""
    options = {}
    for line, cell in spelled.items():
        with blaming(f"line {line}"):
            options[line] = possible_dates(cell)
    readings = []
    for part in ("day", "month"):
        reading = {}
        for line, days in options.items():
            lead = re.match(r"(\d{1,2})[-./]\d", text(spelled[line]))
            typed = lead and not isinstance(spelled[line], date | datetime)
            if fitting := [
                day for day in days if not (lead and typed) or getattr(day, part) == int(lead[1])
            ]:
                reading[line] = fitting[0]
        if len(reading) == len(options) and reading not in readings:
            readings.append(reading)
    if len(readings) > 1:
        readings = [one for one in readings if list(one.values()) == sorted(one.values())]
    if len(readings) != 1:
        raise InputError(
            "its dates could have the day or the month first; write them as 2027-04-21"
        )
    return readings[0]


def _number(cell: Cell, kind: str, heading: str, line: int) -> float:
    typed = text(cell).lower().replace(",", ".").replace("\u2212", "-")
    number = re.fullmatch(r"([+-]?\d*\.?\d+(?:e[+-]?\d+)?)\s*(°?[cf]|mm|h)?", typed)
    if not (number or typed in _WORDS_AS_NUMBERS):
        raise InputError(f"line {line}: {heading} '{text(cell)}' is not a number")
    value = float(number[1]) if number else _WORDS_AS_NUMBERS[typed]
    units = set(re.findall(r"[a-z]+|%", f"{heading} {typed}".lower()))
    if kind in ("low", "high", "temperature"):
        value = (value - 32) / 1.8 if units & {"f", "degf", "fahrenheit"} else value
        if not -50 < value < 55:
            raise InputError(
                f"line {line}: {heading} is {text(cell)}; for Fahrenheit, head it with (F)"
            )
    if kind == "rain" and units & {"in", "inch", "inches"} and "mm" not in units:
        value *= 25.4
    return value / 60 if kind == "wetness" and units & {"min", "minutes"} else value
