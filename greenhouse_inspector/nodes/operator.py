"""The command line's side of a running graph."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from greenhouse_interfaces.action import Patrol
from greenhouse_interfaces.msg import CaptureFile, PatrolStatus, PhenotypeArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.nodes.actions import Check, Client
from greenhouse_inspector.nodes.base import KEPT, LATEST, BaseNode
from greenhouse_inspector.nodes.messages import observations_of
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.journal import Outcome
from greenhouse_inspector.robot.patrol import Status

_START_SECONDS = 120
_ANALYSIS_SECONDS = 60
_IN_FLIGHT = 16


class Operator(BaseNode):
    def wait_for_nodes(self, names: Iterable[str], check: Check) -> None:
        """A node's own topics and actions come last in its set-up, so they mark it ready."""
        signs = {
            "patrol": "patrol/status",
            "arm": "aim/_action/status",
            "capture": "capture/_action/status",
        }
        signs |= {
            "detector": "detections",
            "phenotyping": "traits",
            "fresh_weight": "phenotypes",
            "simulator": "joint_states",
        }

        def missing() -> list[str]:
            return [
                n
                for n in names
                if n in signs and not self.count_publishers(self.resolve_topic_name(signs[n]))
            ]

        self.wait(
            lambda: not missing(),
            lambda: f"{', '.join(missing())} did not start",
            check,
            _START_SECONDS,
        )

    def patrol(
        self, slots: Sequence[str], resume: str, on_status: Callable[[Status], None], check: Check
    ) -> tuple[str, list[Outcome]]:
        """Why it ended early, if it did, and the outcomes. Ctrl-C cancels it."""
        client = self.on_executor(lambda: Client(self, Patrol, "patrol"))
        goal = Patrol.Goal(slots=list(slots), resume=resume)
        try:
            _, result = client.call(
                goal, check, math.inf, lambda feedback: on_status(_status(feedback.status))
            )
        except Refused as refusal:
            raise InputError("a patrol is already running; cancel it first") from refusal
        if result.error_code == result.REFUSED:
            raise InputError(result.error_msg)
        fields = Outcome.model_fields
        return result.error_msg, [
            Outcome.model_validate({f: getattr(one, f) or None for f in fields})
            for one in result.outcomes
        ]

    def request(self, kind: Any, name: str, request: Any) -> Any:
        client = self.on_executor(lambda: self.create_client(kind, name))
        silent = f"the service {self.resolve_service_name(name)} did not answer"
        self.wait(client.service_is_ready, silent)
        answer = self.on_executor(lambda: client.call_async(request))
        self.wait(answer.done, silent)
        return answer.result()

    def command(self, name: str) -> None:
        if not (response := self.request(Trigger, f"patrol/{name}", Trigger.Request())).success:
            raise InputError(response.message)

    def status(self) -> Status:
        heard = self.collect(PatrolStatus, "patrol/status", LATEST)
        return _status(
            self.wait(
                lambda: heard[-1] if heard else None,
                f"nothing came on {self.resolve_topic_name('patrol/status')}",
            )
        )

    def sim_seconds(self) -> float:
        ticks = self.collect(Clock, "/clock", 1)
        return seconds(
            self.wait(lambda: ticks[-1] if ticks else None, "nothing came on /clock").clock
        )

    def collect(self, kind: Any, topic: str, qos: Any) -> deque[Any]:
        heard: deque[Any] = deque()
        self.on_executor(
            lambda: self.create_subscription(
                kind, topic, lambda message: heard.append(message), qos
            )
        )
        return heard

    def replay(
        self, paths: Iterable[Path], cloud_elevation_deg: float
    ) -> Iterator[list[Observation] | InputError]:
        """Announce each file on `captures`, and yield what comes back on `phenotypes`."""
        answers = self.collect(PhenotypeArray, "phenotypes", KEPT.depth)
        captures = self.on_executor(lambda: self.create_publisher(CaptureFile, "captures", KEPT))
        name = self.resolve_topic_name
        self.wait(
            lambda: captures.get_subscription_count() > 0,
            f"nothing subscribed to {name('captures')}; start the nodes with 'greenhouse up'",
        )
        self.wait(
            lambda: self.count_publishers(name("phenotypes")) > 0,
            f"nothing offered {name('phenotypes')}",
        )
        waiting: list[str] = []

        def receive(most_left: int) -> Iterator[list[Observation] | InputError]:
            while len(waiting) > most_left:
                self.wait(
                    lambda: bool(answers),
                    f"no result for {waiting[0]} came on {name('phenotypes')}",
                    timeout=_ANALYSIS_SECONDS,
                )
                if (answer := answers.popleft()).source in waiting:
                    waiting.remove(answer.source)
                    yield InputError(answer.error) if answer.error else observations_of(answer)

        for path in paths:
            waiting.append(str(path.absolute()))
            captures.publish(CaptureFile(path=waiting[-1], cloud_elevation_deg=cloud_elevation_deg))
            yield from receive(_IN_FLIGHT)
        yield from receive(0)


def _status(message: Any) -> Status:
    return Status(*(getattr(message, field) for field in Status._fields))


@contextmanager
def operator(namespace: str = "") -> Iterator[Operator]:
    """A node that spins in the background while the caller blocks on it."""
    context = rclpy.Context()
    rclpy.init(
        args=["--ros-args", "--disable-external-lib-logs"],
        context=context,
        signal_handler_options=SignalHandlerOptions.NO,
    )
    node = Operator(f"operator_{os.getpid()}", namespace=namespace, context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)

    def spin() -> None:
        while not node.closing:
            executor.spin_once(timeout_sec=0.1)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield node
    finally:
        node.closing = True
        spinner.join()
        node.destroy_node()
        context.shutdown()
