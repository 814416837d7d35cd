"""What every node shares: typed parameters, a clock, and bounded waits.

Each process has one executor thread, which alone makes and destroys rclpy's entities. Long
jobs run on worker threads and reach it through `on_executor`.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.settings import validate
from greenhouse_inspector.nodes.health import Reporter
from greenhouse_inspector.nodes.polled import Polled
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer

Result = TypeVar("Result")

_POLL_SECONDS = 0.01
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class BaseNode(Node):  # type: ignore[misc]
    def __init__(self, name: str, uses: tuple[str, ...] = (), **options: Any) -> None:
        """`uses` names the settings that this node declares as its parameters."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.closing = False
        self._sim_clock = [Polled(one) for one in self.subscriptions]  # use_sim_time's, if any
        self.health = Reporter(self)
        given: dict[str, Any] = {}
        for dotted, parameter in self.get_parameters_by_prefix("").items():
            if not dotted.startswith(_ROS_OWN):
                section, _, leaf = dotted.rpartition(".")
                (given.setdefault(section, {}) if section else given)[leaf] = parameter.value
                self.undeclare_parameter(dotted)
        with blaming(f"parameters of {name}"):
            self.settings = validate(NodeSettings, given)
        for dotted, value in self.settings.parameters(include=set(uses)).items():
            self.declare_parameter(
                dotted, value, ParameterDescriptor(read_only=True), ignore_override=True
            )

    def seconds(self) -> float:
        for clock in self._sim_clock:
            clock.catch_up()
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, seconds: float, call: Callable[[], object]) -> Any:
        """A timer in real time, which a stopped or reset simulated clock does not hold up."""
        return self.create_timer(seconds, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def work(self) -> None:
        """Runs on a thread of its own once the node spins. A loop here ends with `closing`."""

    def busy(self) -> bool:
        """Whether a job still has something to stop before the process may end."""
        return False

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
        limit = self.settings.timeouts.answer if timeout is None else timeout
        deadline = time.monotonic() + limit
        while (result := ready()) is None or result is False:
            check()
            if time.monotonic() > deadline:
                raise NoAnswer(
                    f"{silent if isinstance(silent, str) else silent()} within {limit:g} s"
                )
            time.sleep(_POLL_SECONDS)
        return result
