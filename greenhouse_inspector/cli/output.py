"""Tables for people, and JSON Lines for programs."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from greenhouse_inspector.core.traits import readable

if TYPE_CHECKING:
    from greenhouse_inspector.core.observation import Observation
    from greenhouse_inspector.robot.status import Status

# Users' names are printed as they are, never read as markup.
_PLAIN = {"markup": False, "highlight": False, "emoji": False}
_notes = Console(stderr=True, **_PLAIN)  # type: ignore[arg-type]
_SHORTER = {"crown_width": "width", "fresh_weight": "weight", "leaf_temperature": "leaf"}
_PAGE = 200


def note(text: object) -> None:
    _notes.print(str(text), soft_wrap=True)


def emit(record: Mapping[str, object]) -> None:
    sys.stdout.write(json.dumps(record, allow_nan=False) + "\n")


def progress() -> Progress:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    return Progress(
        *columns,
        console=_notes,
        transient=True,
        disable=not _notes.is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    )


@contextmanager
def following() -> Iterator[Callable[["Status"], None]]:
    """A progress bar for a patrol."""
    with progress() as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda status: bar.update(
            task,
            description=f"{status.state} {status.stop} {status.reason}",
            completed=status.stops_done + status.stops_failed,
            total=status.stops,
        )


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None
) -> None:
    table = Table(box=box.SIMPLE_HEAD, title=title, title_justify="left", pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else str(cell) for cell in row))
    Console(width=None if sys.stdout.isatty() else 250, **_PLAIN).print(table)  # type: ignore[arg-type]


def report(
    study: str, rows: Iterable[dict[str, Any]], as_json: bool, title: str
) -> list[dict[str, Any]]:
    kept = list(rows)
    if as_json:
        for row in kept:
            emit({"study": study} | row)
    elif kept:
        print_table(list(kept[0]), [[row.get(name) for name in kept[0]] for row in kept], title)
    return kept


class RecordPrinter:
    """Prints as it goes, a page at a time, so that a long run holds nothing in memory."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._pages: dict[str, list[list[object]]] = {}
        self.count = 0

    def add(self, observations: Iterable["Observation"]) -> None:
        for one in observations:
            self.count += 1
            if self._as_json:
                emit(one.record())
            else:
                name = one.slot or f"{Path(one.source).name} #{one.index}"
                traits = (readable(one.traits.get(trait)) for trait in _columns(one.crop))
                row = [name, *[one.label] * (one.crop != "lettuce"), *traits, " ".join(one.flags)]
                self._pages.setdefault(one.crop, []).append(list(row))
        if sum(map(len, self._pages.values())) >= _PAGE:
            self.flush()
        sys.stdout.flush()

    def flush(self) -> None:
        for crop, rows in self._pages.items():
            names = (_SHORTER.get(name, name.replace("_", " ")) for name in _columns(crop))
            print_table(
                [*(["plant"] if crop == "lettuce" else [crop, "label"]), *names, "flags"], rows
            )
        self._pages = {}


@cache
def _columns(crop: str) -> tuple[str, ...]:
    from greenhouse_inspector.core.crop import crop_named

    return crop_named(crop).headline or tuple(crop_named(crop).traits)
