"""What the nodes that analyse captures share: each capture once, and none left out."""

import threading
import time
import traceback
from collections import deque
from pathlib import Path
from typing import Any

from greenhouse_interfaces.msg import CaptureFile, PhenotypeArray

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.records.backlog import Backlog

_LOOK_SECONDS = 3.0  # between looks for captures that nobody announced


class AnalysisNode(BaseNode):
    """Its worker takes what `captures` announces, and then what is on disk and not in the store."""

    def listen(self, crop: str, follows: bool) -> None:
        self._crop_name = crop
        self._backlog = Backlog(Workspace(self.settings.data), crop, follows)
        self._announced: deque[tuple[Any, bool]] = deque()
        self._due: deque[Any] = deque()
        self._overdue: deque[Path] = deque()
        self.wake, self._looked_at = threading.Event(), 0.0
        self.create_subscription(CaptureFile, "captures", self._hear_file, KEPT)

    def analyse(self, file: Any) -> None:
        raise NotImplementedError

    def refuse(self, file: Any, error: Any) -> None:
        """Publish `error`, which is a PhenotypeArray that says why."""
        raise NotImplementedError

    def run_name(self) -> str | None:
        """Of the run that the crop has open."""
        return None

    def between_files(self, waiting: bool) -> None:
        """`waiting` is whether a file is."""

    def work(self) -> None:
        self._look_on_disk()
        while not self.closing:
            self.wake.clear()
            if self._fill():
                self._answer(self._due.popleft())
            self.between_files(waiting := self._fill())
            if not waiting:
                self.wake.wait(0.25)
                self._look_on_disk()

    def _hear_file(self, file: Any) -> None:
        """The capture node repeats itself to a restarted node. Anyone else means it."""
        announcers = self.get_publishers_info_by_topic(self.resolve_topic_name("captures"))
        self._announced.append((file, any(one.node_name != "capture" for one in announcers)))
        self.wake.set()

    def _fill(self) -> bool:
        while not self._due and (self._announced or (self._overdue and not self.run_name())):
            file, meant = (
                self._announced.popleft()
                if self._announced
                else (CaptureFile(path=str(self._overdue.popleft())), False)
            )
            if not self._backlog.holds(path := Path(file.path)):
                self._due.append(file)
            elif meant:
                self._backlog.pass_over(path)
                self._due.append(file)
            else:
                folders = self._backlog.take(path, self.run_name())
                self._due.extend(CaptureFile(path=str(folder)) for folder in folders)
        return bool(self._due)

    def _look_on_disk(self) -> None:
        if self._overdue or time.monotonic() < self._looked_at + _LOOK_SECONDS:
            return
        self._looked_at = time.monotonic()
        try:
            self._overdue.extend(self._backlog.overdue())
        except InputError as error:  # the recorder reports it
            self.get_logger().warning(str(error), once=True)

    def _answer(self, file: Any) -> None:
        try:
            self.analyse(file)
        # Were it to end the node, this capture would end it again after every restart.
        except Exception as error:
            why = str(error) if isinstance(error, InputError) else f"{file.path}: {error!r}"
            if not isinstance(error, InputError):
                self.get_logger().error(traceback.format_exc())
            self.health.say(why)
            self.refuse(file, PhenotypeArray(source=file.path, crop=self._crop_name, error=why))
