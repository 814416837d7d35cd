"""The patrol node: the `patrol` action, and services to pause, resume and cancel it."""

import math
import threading
from collections.abc import Callable
from itertools import count
from typing import Any

from geometry_msgs.msg import PoseArray
from greenhouse_interfaces.action import Patrol as PatrolAction
from greenhouse_interfaces.msg import PatrolStatus, StopOutcome
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.settings import parse_yaml, validate
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.actions import Check, Server
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.clients import RobotClients
from greenhouse_inspector.nodes.emergency import LATCHED, EmergencyStop
from greenhouse_inspector.nodes.health import PROBLEMS, Problems
from greenhouse_inspector.nodes.messages import header_of, pose_of
from greenhouse_inspector.nodes.qos import KEPT, LATEST, SENSOR
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.transforms import MAP_FRAME
from greenhouse_inspector.robot.bookmark import Bookmark, remove
from greenhouse_inspector.robot.control import Control
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.orders import Orders, plan, starting_at
from greenhouse_inspector.robot.patrol import Patrol
from greenhouse_inspector.robot.route import home_of
from greenhouse_inspector.robot.status import RUNNING, Status

_RESTARTED = "the robot restarted; resume when it is safe and knows where it is"
_LISTEN_SECONDS = 1.0  # to hear of an emergency stop or a low battery, before going on


class PatrolNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        uses = "site", "hardware", "data", "view", "survey", "arm", "patrol", "timeouts"
        super().__init__("patrol", uses, **options)
        self._site, self._workspace = read_site(self.settings.site), Workspace(self.settings.data)
        self._control, self._running, self._battery_low = Control(self.check_open), False, False
        self._bookmark_file = self._workspace.bookmark(self.get_namespace())
        self._turn, self._marking = threading.Lock(), threading.Lock()
        self._rest: Orders | None = None  # that would resume the patrol under way
        self._robot = RobotClients(self, lambda: self._control.check())
        self._route = self.create_publisher(PoseArray, "route", LATEST)
        self._status = self.create_publisher(PatrolStatus, "patrol/status", LATEST)
        self._summary = self.create_publisher(String, PROBLEMS, LATEST)
        self._problems = Problems(self, self._sum_up_problems)
        self._stops = self.create_publisher(StopOutcome, "stops", KEPT)
        self._emergency = EmergencyStop(self, self._hear_emergency)
        self.create_subscription(BatteryState, "battery_state", self._hear_battery, SENSOR)
        self._server = Server(self, PatrolAction, "patrol", self._serve)
        for command in (Control.pause, Control.resume, Control.cancel):
            self.create_service(Trigger, f"patrol/{command.__name__}", self._obeying(command))
        if found := Bookmark.read(self._bookmark_file):
            late = found.age > self.settings.patrol.resume_within
            self._control.pause(found.paused or _RESTARTED * late)
            self._rest, self._running = found.orders, self._turn.acquire()
        self._taken_up = self._rest
        if not found:
            self._status.publish(PatrolStatus(state="idle"))

    def busy(self) -> bool:
        return self._server.busy

    def work(self) -> None:
        """Takes up the patrol that was under way when this node was killed."""
        if not (orders := self._taken_up):
            return
        try:
            self._robot.halt()
            if not (control := self._control).paused:
                self._robot.before_next_drive(
                    home_of(self._site), lambda: control.pause(_RESTARTED)
                )
            for outcome in Journal(self._workspace.patrols, orders.resume).outcomes.values():
                self._stops.publish(_message(outcome))
            self._control.rest(_LISTEN_SECONDS)
            self._laps(orders, PatrolAction.Result(), lambda _: None)
        except InputError as error:
            self._status.publish(
                PatrolStatus(patrol=orders.resume, state="failed", reason=str(error))
            )
        finally:
            self._taken_up = None
            self._end()

    def _sum_up_problems(self) -> None:
        self._summary.publish(String(data="\n".join(self._problems.standing())))

    def _hear_emergency(self) -> None:
        if self._emergency.latched:
            self._control.pause(LATCHED)
        elif self._control.paused == LATCHED:
            self._control.pause("the emergency stop was cleared; resume when it is safe")
        self._mark()

    def _hear_battery(self, state: Any) -> None:
        # The Ranger gives per cent, where the message asks for a share.
        share, limits = (
            state.percentage / (100 if state.percentage > 1 else 1),
            self.settings.patrol,
        )
        self._battery_low = (
            0 < state.voltage < limits.low_voltage
            if math.isnan(share)
            else share < limits.low_battery
        )

    def _obeying(self, command: Callable[[Control], None]) -> Callable[[Any, Any], Any]:
        def obey(_: Any, response: Any) -> Any:
            if not self._running:
                response.message = "no patrol is running"
            elif self._emergency.latched and command is not Control.cancel:
                response.message = LATCHED
            else:
                command(self._control)
                self._mark()
                response.success = True
            return response

        return obey

    def _serve(self, handle: Any, result: Any, check: Check) -> None:
        def feed_back(status: Any) -> None:
            self.on_executor(lambda: handle.publish_feedback(PatrolAction.Feedback(status=status)))

        orders = _orders(handle.request)
        if self._emergency.latched:
            raise InputError(LATCHED)
        if self._taken_up and (rest := self._rest):
            if self._control.paused != _RESTARTED and orders.resume != rest.resume:
                raise InputError(RUNNING)
            self._control.cancel()
        self._turn.acquire()
        self._control, self._running = Control(check), True
        try:
            self._laps(orders, result, feed_back)
        finally:
            self._end()

    def _end(self) -> None:
        self._running, self._rest = False, None
        self._mark()
        self._turn.release()

    def _mark(self) -> None:
        with self._marking:
            if (rest := self._rest) and not self._control.cancelled:
                Bookmark(orders=rest, paused=self._control.paused).write(self._bookmark_file)
            else:
                remove(self._bookmark_file)

    def _laps(self, orders: Orders, result: Any, feed_back: Callable[[Any], None]) -> None:
        def report(status: Status) -> None:
            self._mark()
            self._status.publish(message := PatrolStatus(**vars(status)))
            feed_back(message)

        folder = self._workspace.patrols
        if orders.resume:
            route = (journal := Journal(folder, orders.resume)).route
        else:
            route, result.unseen = plan(orders, self._site, self.settings)
            journal = Journal.begin(folder, starting_at(route, orders.from_stop))
        poses = [pose_of(stop.pose.matrix()) for stop in route.stops]
        self._route.publish(PoseArray(header=header_of(0, MAP_FRAME), poses=poses))
        for lap in count(1):
            self._rest = orders.resuming(journal.patrol, lap)
            end = Patrol(
                self._robot,
                self._robot,
                self._robot,
                self._site,
                journal,
                orders.model_copy(update={"home": orders.home and lap == orders.laps}),
                self.settings.patrol,
                self._control,
                lambda: self._battery_low,
                report,
                lambda outcome: self._stops.publish(_message(outcome)),
            ).run()
            if lap == orders.laps or end.state != "finished" or not end.stops_done:
                break
            journal = Journal.begin(folder, route)
        result.patrol, result.error_msg = journal.patrol, end.reason
        result.outcomes = [_message(outcome) for outcome in journal.outcomes.values()]
        codes = {"failed": result.NO_ANSWER, "cancelled": result.CANCELLED}
        result.error_code = codes.get(end.state, result.NONE)


def _orders(goal: Any) -> Orders:
    with blaming("the patrol's goal"):
        given = {name: getattr(goal, name) for name in Orders.model_fields}
        return validate(Orders, given | {"route": parse_yaml(goal.route)})


def _message(outcome: Outcome) -> Any:
    return StopOutcome(**outcome.model_dump(mode="json"))


def main() -> None:
    run_node(PatrolNode)
