"""The recorder node: `phenotypes` and `stops` into the database."""

from collections import deque
from collections.abc import Callable
from typing import Any

from greenhouse_interfaces.msg import PhenotypeArray, StopOutcome

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.base import KEPT, BaseNode, run_node
from greenhouse_inspector.nodes.messages import observations_of
from greenhouse_inspector.records.store import Store


class RecorderNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", ("data",), **options)
        store = Store(Workspace(self.settings.data).database)
        self._unwritten: deque[Callable[[], None]] = deque()
        self.create_subscription(
            PhenotypeArray,
            "phenotypes",
            lambda m: self._write(lambda: store.add(observations_of(m))),
            KEPT,
        )
        self.create_subscription(
            StopOutcome, "stops", lambda m: self._write(lambda: store.add_stop(_fields(m))), KEPT
        )
        self.every(5.0, self._write)

    def _write(self, *writes: Callable[[], None]) -> None:
        """What a locked database or a full disk refuses is kept, and tried again."""
        self._unwritten.extend(writes)
        try:
            while self._unwritten:
                self._unwritten[0]()
                self._unwritten.popleft()
        except InputError as error:
            self.diagnose(str(error), waiting=str(len(self._unwritten)))
        else:
            self.diagnose(None)


def _fields(outcome: Any) -> dict[str, Any]:
    return {name: getattr(outcome, name) or None for name in outcome.get_fields_and_field_types()}


def main() -> None:
    run_node(RecorderNode)
