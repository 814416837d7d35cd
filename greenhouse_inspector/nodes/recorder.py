"""The recorder node: `phenotypes` and `stops` into the robot's store, and on to a shared one."""

import os
import threading
import time
from pathlib import Path
from typing import Any

from greenhouse_interfaces.msg import PhenotypeArray, StopOutcome

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import SHARED_DATABASE, Workspace
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.findings import observations_of
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.records.answers import Answer
from greenhouse_inspector.records.database import database_url
from greenhouse_inspector.records.sharing import catch_up
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.robot.journal import Journal

WRITE_SECONDS = 0.25  # what comes within it shares one transaction
_REPEAT_SECONDS = 5.0
_RETRY_SECONDS = 2.0
_SHARE_SECONDS = 2.0


class RecorderNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", ("site", "data", "robot"), **options)
        self._workspace, self._site = Workspace(self.settings.data), read_site(self.settings.site)
        self._captures = self._workspace.captures.resolve()
        self._store, self._prepared = (
            Store(self._workspace.database, patience=_RETRY_SECONDS),
            False,
        )
        self._found: list[Observation] = []
        self._answers: list[Answer] = []
        self._outcomes: list[dict[str, Any]] = []
        self._unshared: str | None = None
        # Not a parameter, since any node may read those and the URL may hold a password.
        if shared := os.environ.get(SHARED_DATABASE):
            database_url(shared)
            threading.Thread(target=self._share, args=(shared,), daemon=True).start()
        self._retry_at = self._reported_at = 0.0
        self._write()
        self.create_subscription(PhenotypeArray, "phenotypes", self._hear_plants, KEPT)
        self.create_subscription(StopOutcome, "stops", self._hear_stop, KEPT)
        self.every(WRITE_SECONDS, self._write)

    def destroy_node(self) -> None:
        self._retry_at = 0
        self._write()
        super().destroy_node()

    def _hear_plants(self, message: Any) -> None:
        try:
            self._found += observations_of(message)
        except ValueError as error:  # another package's node may publish here too
            self.get_logger().error(f"a message about {message.source} is malformed: {error}")
        source, patrol = Path(message.source), message.patrol or None
        if source.parent == self._captures:
            self._answers.append(Answer(message.crop, source.name, patrol, message.error or None))
        elif patrol and not (message.source or message.capture):
            self._answers.append(Answer(message.crop, None, patrol))

    def _hear_stop(self, outcome: Any) -> None:
        fields = {name: getattr(outcome, name) for name in outcome.get_fields_and_field_types()}
        self._outcomes.append(fields | {"robot": self.settings.robot})

    def _write(self) -> None:
        """What a locked database or a full disk refuses is kept, and tried again."""
        if (now := time.monotonic()) < self._retry_at:
            return
        problem = self._unshared
        try:
            if not self._prepared:
                self._prepare()
                self._prepared = True
            if self._found or self._answers:
                self._store.add(self._found, answers=self._answers)
                self._found, self._answers = [], []
            if self._outcomes:
                self._store.add_stops(self._outcomes)
                self._outcomes = []
        except InputError as error:
            problem, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS
        if (problem or "") != self.health.problem or now > self._reported_at + _REPEAT_SECONDS:
            self._reported_at = now
            self.health.say(problem, waiting=str(len(self._found) + len(self._outcomes)))

    def _prepare(self) -> None:
        """Store the site's benches, and the stops that were made while no recorder ran."""
        # The reference site, which is the default, must not replace a grower's benches.
        if "site" in self.settings.model_fields_set or not self._store.benches():
            self._store.set_benches(self._site.benches)
        for journal in Journal.newest_first(self._workspace.patrols):
            stored = {row["stop"]: row["outcome"] for row in self._store.stops(journal.patrol)}
            missed = [o for o in journal.outcomes.values() if stored.get(o.stop) != o.outcome]
            if missed:
                self._store.add_stops(
                    o.model_dump() | {"robot": self.settings.robot} for o in missed
                )
            elif stored:
                break

    def _share(self, url: str) -> None:
        shared, copied = None, None
        while not self.closing:
            try:
                if (revision := self._store.revision()) != copied:
                    catch_up(self._store, shared := shared or Store(url))
                    copied, self._unshared = revision, None
            except InputError as error:
                self._unshared = f"results are kept here until they can be shared: {error}"
            time.sleep(_SHARE_SECONDS)


def main() -> None:
    run_node(RecorderNode)
