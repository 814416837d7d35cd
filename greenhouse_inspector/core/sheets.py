"""Spreadsheets as people save them: CSV or Excel, with titles, gaps and either decimal sign."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from dateutil import parser

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import check_size

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_TITLE_ROWS = 30
_NUMBER = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"^(\d{1,3})(?:[\s']|,(?=\d{3}\.)|\.(?=\d{3},))(?=\d{3})")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

Cell = object


@dataclass(frozen=True)
class Sheet:
    headings: dict[str, str]  # each known column's heading, as written
    rows: dict[int, dict[str, Cell]]  # by line number

    def numbers(self, column: str, unit: str, most: float) -> dict[int, float]:
        """The column's filled cells. 1,234 is refused if both of its readings are up to `most`."""
        texts = {
            n: text(row[column]).lower().removesuffix(unit).strip() for n, row in self.rows.items()
        }
        texts = {
            line: _GROUPED.sub(r"\1", cell)
            for line, cell in texts.items()
            if cell not in ("", "-", "na", "n/a", "nan")
        }
        decimal_signs = {
            sign for cell in texts.values() if not _MAYBE_THOUSANDS.fullmatch(cell) for sign in cell
        }
        numbers = {}
        for line, cell in texts.items():
            where = f"line {line}: {self.headings[column]} '{cell}'"
            if not _NUMBER.fullmatch(cell):
                raise InputError(f"{where} is not a positive number")
            numbers[line] = number = float(cell.replace(",", "."))
            typed = isinstance(self.rows[line][column], str)
            if (
                typed
                and _MAYBE_THOUSANDS.fullmatch(cell)
                and cell[-4] not in decimal_signs
                and number * 1000 <= most
            ):
                raise InputError(
                    f"{where} may be {number:g} or {number * 1000:g}; write it with "
                    "fewer decimals, or no separator"
                )
            if not 0 < number <= most:
                raise InputError(
                    f"{where} is not between 0 and {most:g} {unit}; check the unit in the heading"
                )
        return numbers


def read_sheet(
    path: Path,
    columns: Mapping[str, Callable[[str], object]],
    required: tuple[str, ...],
    rest: bool = False,
) -> Sheet:
    """`columns` recognise their headings, given in lower case with words parted by one space.

    With `rest`, the other columns are kept too, under their numbers.
    """
    with blaming(path, csv.Error):
        check_size(path)
        nearest: dict[str, int] = {}
        for grid in _grids(path):
            for top, cells in enumerate(grid[:_TITLE_ROWS]):
                words = [" ".join(re.findall(r"[^\W_]+", text(cell).lower())) for cell in cells]
                matches = {
                    name: [i for i, word in enumerate(words) if fits(word)]
                    for name, fits in columns.items()
                }
                places = {name: found[0] for name, found in matches.items() if found}
                nearest = max(nearest, places, key=len)
                if all(name in places for name in required) and len(set(places.values())) == len(
                    places
                ):
                    if doubled := [name for name in required if len(matches[name]) > 1]:
                        raise InputError(
                            "more than one column could be the "
                            f"{doubled[0].replace('_', ' ')}; keep one"
                        )
                    others = {str(i): i for i in range(len(cells)) if i not in places.values()}
                    if len(cells) > 1 or not rest:
                        return _sheet(grid, top, places | (others if rest else {}))
        absent = next((name for name in required if name not in nearest), required[0])
        raise InputError(f"no heading row names the {absent.replace('_', ' ')} column")


def read_text(path: Path) -> str:
    try:
        return check_size(path).read_bytes().decode("utf-8-sig")
    except UnicodeError as error:
        raise InputError("not UTF-8 text; save it as 'CSV UTF-8' or as .xlsx") from error


def text(cell: Cell) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def possible_dates(cell: Cell) -> set[date]:
    """Two for a spelling such as 01/02/2027, and one otherwise."""
    if isinstance(cell, date):
        return {cell.date() if isinstance(cell, datetime) else cell}
    spelled = text(cell)
    orders = (False,) if re.match(r"\d{4}", spelled) else (False, True)
    try:
        # Two defaults show up a date with a part left out, which the parser would fill in.
        one, other = (
            {parser.parse(spelled, default=default, dayfirst=o).date() for o in orders}
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if one == other:
            return one
    except (ValueError, OverflowError):
        pass
    raise InputError(f"'{spelled}' is not a whole date; write it as 2027-01-31")


def _grids(path: Path) -> list[list[list[Cell]]]:
    if path.suffix.lower() in _WORKBOOKS:
        from python_calamine import CalamineError, CalamineWorkbook

        with blaming(path, CalamineError):
            book = CalamineWorkbook.from_path(str(path))
            return [
                [list(row) for row in book.get_sheet_by_name(n).to_python(skip_empty_area=False)]
                for n in book.sheet_names
            ]
    content = read_text(path)
    return [
        [
            list(row)
            for row in csv.reader(
                io.StringIO(content, newline=""), delimiter=d, skipinitialspace=True
            )
        ]
        for d in ";\t,|"
    ]


def _sheet(grid: list[list[Cell]], top: int, places: dict[str, int]) -> Sheet:
    rows = {}
    for line, cells in enumerate(grid[top + 1 :], top + 2):
        if any(text(cell) for cell in cells[len(grid[top]) :]):
            raise InputError(
                f"line {line} has more cells than there are headings; is a decimal comma unquoted?"
            )
        row = {name: cells[place] if place < len(cells) else "" for name, place in places.items()}
        if any(text(cell) for cell in row.values()) and cells != grid[top]:
            rows[line] = row
    return Sheet({name: text(grid[top][place]) for name, place in places.items()}, rows)
