"""A patrol's route and the outcome of each stop, on disk so that it can resume."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from greenhouse_inspector.core.capture import new_id
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.robot.route import Route, Stop


class Outcome(BaseModel, frozen=True):
    patrol: str
    stop: str
    outcome: Literal["done", "failed", "cancelled"]
    reason: str
    captures: tuple[str, ...] = ()


class Journal:
    """JSON Lines: the route, then outcomes. A stop's last line is its one outcome."""

    def __init__(self, folder: Path, patrol: str) -> None:
        self.patrol, self._path = patrol, folder / f"{patrol}.jsonl"
        if not patrol.isalnum() or not self._path.is_file():
            raise InputError(f"no patrol '{patrol}' in {folder}")
        with blaming(self._path, ValueError):
            plan, *lines = self._path.read_bytes().splitlines()
            self.route = Route.model_validate_json(plan)
        self.outcomes: dict[str, Outcome] = {}
        for line in lines:
            try:
                outcome = Outcome.model_validate_json(line)
            except ValidationError:  # torn by a power cut, so that stop is simply done again
                continue
            self.outcomes[outcome.stop] = outcome

    @classmethod
    def begin(cls, folder: Path, route: Route) -> "Journal":
        patrol = new_id()
        with blaming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            _append(folder / f"{patrol}.jsonl", route.model_dump_json())
        return cls(folder, patrol)

    @classmethod
    def newest_first(cls, folder: Path) -> Iterator["Journal"]:
        """By when they were last written to. One that was cut off as it began is passed over."""
        for path in sorted(folder.glob("*.jsonl"), key=os.path.getmtime, reverse=True):
            with suppress(InputError):
                yield cls(folder, path.stem)

    def record(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes |= {outcome.stop: outcome for outcome in outcomes}
        with blaming(self._path):
            _append(self._path, "".join("\n" + outcome.model_dump_json() for outcome in outcomes))

    def counts(self) -> Counter[str]:
        return Counter(outcome.outcome for outcome in self.outcomes.values())

    def remaining(self) -> list[Stop]:
        done = {name for name, outcome in self.outcomes.items() if outcome.outcome == "done"}
        return [stop for stop in self.route.stops if stop.name not in done]


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
