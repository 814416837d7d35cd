"""The command line's side of a running graph."""

import math
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import rclpy
from geometry_msgs.msg import PoseStamped
from greenhouse_interfaces.action import Patrol
from greenhouse_interfaces.msg import CaptureFile, PatrolStatus, PhenotypeArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.plugins import installed
from greenhouse_inspector.core.pose import FloorPose
from greenhouse_inspector.nodes.actions import Check, Client
from greenhouse_inspector.nodes.base import KEPT, LATEST, BaseNode
from greenhouse_inspector.nodes.emergency import STATE, STOP, EmergencyStop
from greenhouse_inspector.nodes.feeds import SENSOR
from greenhouse_inspector.nodes.messages import matrix_of, observations_of
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.journal import Outcome
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Status

_START_SECONDS = 120
_ANALYSIS_SECONDS = 60
_IN_FLIGHT = 16
_DISCOVERY_SECONDS = 0.5  # for the other crops' nodes to be heard of too


Made = TypeVar("Made")


class Ending(NamedTuple):
    reason: str  # why it ended early, if it did
    outcomes: list[Outcome]
    unseen: list[str]


class Operator(BaseNode):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._made: dict[str, object] = {}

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
            "gazebo": "joint_states",
            "safety": "emergency_stop/latched",
        }
        signs |= {name: f"debug/{name}/overlay" for name in installed()}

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

    def patrol(self, orders: Orders, on_status: Callable[[Status], None], check: Check) -> Ending:
        """Ctrl-C cancels it."""
        client = self._once("patrol", lambda: Client(self, Patrol, "patrol"))
        route = orders.route.model_dump_json() if orders.route else ""
        goal = Patrol.Goal(**orders.model_dump(mode="json", exclude={"route"}), route=route)
        try:
            _, result = client.call(
                goal, check, math.inf, lambda feedback: on_status(status_of(feedback.status))
            )
        except Refused as refusal:
            raise InputError("a patrol is already running; cancel it first") from refusal
        if result.error_code == result.REFUSED:
            raise InputError(result.error_msg)
        outcomes = [
            Outcome(**{f: getattr(one, f) for f in Outcome.model_fields}) for one in result.outcomes
        ]
        return Ending(result.error_msg, outcomes, list(result.unseen))

    def _once(self, name: str, make: Callable[[], Made]) -> Made:
        """A console asks again and again, and must not grow with each."""
        return cast(
            Made,
            self.on_executor(lambda: self._made.get(name) or self._made.setdefault(name, make())),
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

    def emergency_stop(self) -> None:
        publisher = self._once(STOP, lambda: self.create_publisher(Bool, STOP, 1))
        latched = self._once(STATE, lambda: EmergencyStop(self))

        def press() -> bool:
            publisher.publish(Bool(data=True))
            return latched.latched

        self.wait(press, f"nothing took up {self.resolve_topic_name(STOP)}")

    def base_pose(self) -> FloorPose:
        return self.on_executor(lambda: Transforms(self)).newest_base_pose(self.check_open)

    def clicked_pose(self, timeout: float) -> FloorPose:
        clicks = self.collect(PoseStamped, "route/mark", 1)
        silent = f"no pose came on {self.resolve_topic_name('route/mark')}"
        click = self.wait(lambda: clicks[0] if clicks else None, silent, timeout=timeout)
        if click.header.frame_id != MAP_FRAME:
            raise InputError(f"the pose is in '{click.header.frame_id}'; set RViz's frame to map")
        return FloorPose.of(matrix_of(click.pose))

    def latest(self, kind: Any, topic: str, qos: Any = LATEST, timeout: float | None = None) -> Any:
        heard = self.collect(kind, topic, qos, most=1)
        silent = f"nothing came on {self.resolve_topic_name(topic)}"
        return self.wait(lambda: heard[-1] if heard else None, silent, timeout=timeout)

    def sim_seconds(self) -> float:
        return seconds(self.latest(Clock, "/clock", SENSOR, _START_SECONDS).clock)

    def collect(self, kind: Any, topic: str, qos: Any, most: int | None = None) -> deque[Any]:
        heard: deque[Any] = deque(maxlen=most)
        self.on_executor(
            lambda: self.create_subscription(
                kind, topic, lambda message: heard.append(message), qos
            )
        )
        return heard

    def replay(
        self, files: Iterable[tuple[Path, str]], cloud_elevation_deg: float
    ) -> Iterator[list[Observation] | InputError]:
        """Announce each file on `captures`, and yield what comes back on `phenotypes`.

        Each comes with the name of the recording that it is a frame of, if it is one.
        """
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
        time.sleep(_DISCOVERY_SECONDS)
        sent: list[str] = []
        answered: Counter[str] = Counter()  # by each crop, which answers in order

        def done() -> int:
            """A crop that is heard of only now still gets every file, and is waited for."""
            crops = max(self.count_publishers(name("phenotypes")), 1)
            return min(answered.values()) if len(answered) >= crops else 0

        def receive(most_left: int) -> Iterator[list[Observation] | InputError]:
            while len(sent) - (first := done()) > most_left:
                self.wait(
                    lambda: bool(answers),
                    f"no result for {sent[first]} came on {name('phenotypes')}",
                    timeout=_ANALYSIS_SECONDS,
                )
                answer = answers.popleft()
                answered[answer.crop] += answer.source in sent[answered[answer.crop] :][:1]
                if answer.source in ours:  # a crop may record a thing some frames after seeing it
                    yield InputError(answer.error) if answer.error else observations_of(answer)

        ours: set[str] = set()
        for (path, recording), following in pairwise(chain(files, [(Path(), None)])):
            sent.append(str(path.absolute()))
            ours.add(sent[-1])
            last = following[1] != recording
            captures.publish(
                CaptureFile(
                    path=sent[-1],
                    cloud_elevation_deg=cloud_elevation_deg,
                    recording=recording,
                    last=last,
                )
            )
            yield from receive(_IN_FLIGHT)
        yield from receive(0)


def status_of(message: Any) -> Status:
    return Status(*(getattr(message, field.name) for field in fields(Status)))


@contextmanager
def operator(namespace: str = "") -> Iterator[Operator]:
    """A node that spins in the background while the caller blocks on it."""
    context = rclpy.Context()
    rclpy.init(
        args=["--ros-args", "--disable-external-lib-logs"],
        context=context,
        signal_handler_options=SignalHandlerOptions.NO,
    )
    node = Operator(
        f"operator_{os.getpid()}", namespace=f"/{namespace.strip('/')}", context=context
    )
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
