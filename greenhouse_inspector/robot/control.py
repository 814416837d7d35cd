"""The operator's pause, resume and cancel, as the patrol's thread sees them."""

import time
from collections.abc import Callable

from greenhouse_inspector.robot.faults import Interrupted


class Control:
    def __init__(self, outside: Callable[[], None] = lambda: None) -> None:
        """`outside` raises Interrupted to cancel from elsewhere, as an action's client does."""
        self._outside = outside
        self.paused = ""  # why
        self.cancelled = False

    def pause(self, reason: str = "the operator paused the patrol") -> None:
        self.paused = reason

    def resume(self) -> None:
        self.paused = ""

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self._is_cancelled() or self.paused:
            raise Interrupted

    def wait_while(self, reason: str) -> None:
        while reason and self.paused == reason and not self._is_cancelled():
            time.sleep(0.05)

    def rest(self, seconds: float) -> None:
        """A pause or a cancellation cuts it short."""
        until = time.monotonic() + seconds
        while time.monotonic() < until and not (self.paused or self._is_cancelled()):
            time.sleep(0.05)

    def _is_cancelled(self) -> bool:
        try:
            self._outside()
        except Interrupted:
            self.cancelled = True
        return self.cancelled
