"""A node whose other threads can call into its executor and wait, always with a limit.

Each process has one executor thread, which alone makes and destroys rclpy's entities.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from greenhouse_inspector.nodes.polled import Polled
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer

Result = TypeVar("Result")
_POLL_SECONDS = 0.01


class WaitingNode(Node):  # type: ignore[misc]
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.closing, self.patience = False, 10.0
        self._sim_clock = [Polled(one) for one in self.subscriptions]  # use_sim_time's, if any

    def seconds(self) -> float:
        for clock in self._sim_clock:
            clock.catch_up()
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, seconds: float, call: Callable[[], object]) -> Any:
        """A timer in real time, which a stopped or reset simulated clock does not hold up."""
        return self.create_timer(seconds, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def check_open(self) -> None:
        if self.closing:
            raise Interrupted

    def on_executor(self, call: Callable[[], Result]) -> Result:
        answer: Future[Result] = Future()

        def run() -> None:
            try:
                answer.set_result(call())
            except Exception as error:
                answer.set_exception(error)

        self.executor.create_task(run)
        return answer.result()

    def wait(
        self,
        ready: Callable[[], Result | None],
        silent: str | Callable[[], str],
        check: Callable[[], None] = lambda: None,
        timeout: float | None = None,
    ) -> Result:
        """Block a worker until `ready` gives something. `silent` names what did not answer."""
        limit = self.patience if timeout is None else timeout
        deadline = time.monotonic() + limit
        while (result := ready()) is None or result is False:
            check()
            if time.monotonic() > deadline:
                raise NoAnswer(
                    f"{silent if isinstance(silent, str) else silent()} within {limit:g} s"
                )
            time.sleep(_POLL_SECONDS)
        return result
