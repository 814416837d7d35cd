"""What every node shares: typed parameters, bounded waits, and a clean exit.

Each process has one executor thread, which alone touches rclpy's entities. Long jobs run on
worker threads and reach it through `on_executor`.
"""

import gc
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.settings import validate
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer

Result = TypeVar("Result")

# One message a capture, so a late subscriber gets the last thousand captures.
KEPT = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
DIAGNOSTICS = "/diagnostics"
_POLL_SECONDS = 0.01
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class BaseNode(Node):  # type: ignore[misc]
    def __init__(self, name: str, uses: tuple[str, ...] = (), **options: Any) -> None:
        """`uses` names the settings that this node declares as its parameters."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.closing = False
        self._diagnostics = self.create_publisher(DiagnosticArray, DIAGNOSTICS, 10)
        self._problem: str | None = None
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
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def every(self, seconds: float, call: Callable[[], None]) -> None:
        """A timer in real time, which a stopped or reset simulated clock does not hold up."""
        self.create_timer(seconds, call, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def diagnose(self, problem: str | None, **facts: str) -> None:
        """Say on /diagnostics, and in the log, what keeps this node from its work."""
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if problem else DiagnosticStatus.OK,
            name=self.get_fully_qualified_name(),
            message=problem or "working",
            values=[KeyValue(key=key, value=value) for key, value in facts.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        if problem and problem != self._problem:
            self.get_logger().error(problem)
        self._problem = problem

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


def run_node(build: Callable[[], BaseNode]) -> None:
    """Spin until SIGINT or SIGTERM, and then long enough to cancel whatever is moving."""
    signalled: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signalled.append(received))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = build()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        gc.freeze()  # so that collections pass over all that was imported
        node.get_logger().info("ready")
        while not signalled:
            executor.spin_once(timeout_sec=0.25)
        node.closing = True
        deadline = time.monotonic() + 2
        while node.busy() and time.monotonic() < deadline:
            executor.spin_once(timeout_sec=0.05)
        node.destroy_node()
    except InputError as error:
        sys.exit(str(error))
    finally:
        rclpy.shutdown()
