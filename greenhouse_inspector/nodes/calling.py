"""Short questions and commands to a running graph. It imports little, so a halt is not held up."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, TypeVar, cast

import rclpy
from greenhouse_interfaces.msg import PatrolStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.nodes.emergency import STATE, STOP, EmergencyStop
from greenhouse_inspector.nodes.health import PROBLEMS
from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.nodes.waiting import WaitingNode
from greenhouse_inspector.robot.status import Status

Made = TypeVar("Made")
Kind = TypeVar("Kind", bound="Caller")


class Caller(WaitingNode):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, start_parameter_services=False, enable_rosout=False, **options)
        self._made: dict[str, object] = {}

    def _once(self, name: str, make: Callable[[], Made]) -> Made:
        """A console asks again and again, and must not grow with each."""
        made = self._made
        return cast(
            Made,
            self.on_executor(lambda: made[name] if name in made else made.setdefault(name, make())),
        )

    def request(self, kind: Any, name: str, request: Any) -> Any:
        client = self._once(name, lambda: self.create_client(kind, name))
        silent = f"the service {self.resolve_service_name(name)} did not answer"
        self.wait(client.service_is_ready, silent)
        answer = self.on_executor(lambda: client.call_async(request))
        self.wait(answer.done, silent)
        return answer.result()

    def command(self, name: str) -> None:
        if not (response := self.request(Trigger, name, Trigger.Request())).success:
            raise InputError(response.message)

    def status(self) -> Status:
        return status_of(self.latest(PatrolStatus, "patrol/status"))

    def problems(self) -> list[str]:
        """What keeps any node from its work."""
        return list(self.latest(String, PROBLEMS).data.splitlines())

    def emergency_stop(self) -> None:
        publisher = self._once(STOP, lambda: self.create_publisher(Bool, STOP, 1))
        latched = self._once(STATE, lambda: EmergencyStop(self))

        def press() -> bool:
            publisher.publish(Bool(data=True))
            return latched.latched

        self.wait(press, f"nothing took up {self.resolve_topic_name(STOP)}")

    def latest(self, kind: Any, topic: str, qos: Any = LATEST, timeout: float | None = None) -> Any:
        silent = f"nothing came on {self.resolve_topic_name(topic)}"
        with self.hearing(kind, topic, qos) as heard:
            return self.wait(lambda: heard[-1] if heard else None, silent, timeout=timeout)

    @contextmanager
    def hearing(self, kind: Any, topic: str, qos: Any) -> Iterator[deque[Any]]:
        heard: deque[Any] = deque()
        made = self.on_executor(
            lambda: self.create_subscription(kind, topic, lambda m: heard.append(m), qos)
        )
        try:
            yield heard
        finally:
            self.on_executor(lambda: self.destroy_subscription(made))

    def collect(self, kind: Any, topic: str, qos: Any, most: int | None = None) -> deque[Any]:
        heard: deque[Any] = deque(maxlen=most)
        self.on_executor(
            lambda: self.create_subscription(
                kind, topic, lambda message: heard.append(message), qos
            )
        )
        return heard


def status_of(message: Any) -> Status:
    return Status(*(getattr(message, field.name) for field in fields(Status)))


@contextmanager
def connected(kind: type[Kind], namespace: str = "") -> Iterator[Kind]:
    """A node that spins in the background while the caller blocks on it."""
    context = rclpy.Context()
    rclpy.init(
        args=["--ros-args", "--disable-external-lib-logs"],
        context=context,
        signal_handler_options=SignalHandlerOptions.NO,
    )
    node = kind(f"operator_{os.getpid()}", namespace=f"/{namespace.strip('/')}", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        while not node.closing:
            executor.spin_once(timeout_sec=0.5)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield node
    finally:
        node.closing = True
        executor.create_task(lambda: None)  # so that it stops waiting
        spinner.join()
        node.destroy_node()
        context.shutdown()
