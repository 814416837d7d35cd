"""The patrol node: the `patrol` action, and services to pause, resume and cancel it."""

from collections.abc import Callable
from typing import Any

from greenhouse_interfaces.action import Patrol as PatrolAction
from greenhouse_interfaces.msg import PatrolStatus, StopOutcome
from std_srvs.srv import Trigger

from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.actions import Check, Server
from greenhouse_inspector.nodes.base import KEPT, LATEST, BaseNode, run_node
from greenhouse_inspector.nodes.clients import RobotClients
from greenhouse_inspector.robot.control import Control
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.patrol import Patrol, Status
from greenhouse_inspector.robot.route import patrol_order, stop_for
from greenhouse_inspector.robot.scara import Scara


class PatrolNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            "patrol", ("site", "urdf", "data", "view", "patrol", "timeouts"), **options
        )
        self._site, self._scara = (
            read_site(self.settings.site),
            Scara(Description(self.settings.urdf)),
        )
        self._control = Control()
        self._running = False
        self._robot = RobotClients(self, lambda: self._control.check())
        self._status = self.create_publisher(PatrolStatus, "patrol/status", LATEST)
        self._stops = self.create_publisher(StopOutcome, "stops", KEPT)
        self._server = Server(self, PatrolAction, "patrol", self._serve)
        for command in (Control.pause, Control.resume, Control.cancel):
            self.create_service(Trigger, f"patrol/{command.__name__}", self._obeying(command))
        self._status.publish(PatrolStatus(state="idle"))

    def busy(self) -> bool:
        return self._server.busy

    def _obeying(self, command: Callable[[Control], None]) -> Callable[[Any, Any], Any]:
        def obey(_: Any, response: Any) -> Any:
            response.success = self._running
            if response.success:
                command(self._control)
            else:
                response.message = "no patrol is running"
            return response

        return obey

    def _serve(self, handle: Any, result: Any, check: Check) -> None:
        self._control, self._running = Control(check), True
        try:
            self._patrol(handle, result)
        finally:
            self._running = False

    def _patrol(self, handle: Any, result: Any) -> None:
        goal, folder = handle.request, Workspace(self.settings.data).patrols
        if goal.resume:
            journal = Journal(folder, goal.resume)
        else:
            journal = Journal.begin(
                folder,
                [self._site.slot(name).name for name in goal.slots] or patrol_order(self._site),
            )
        stops = [
            stop_for(self._site.slot(name), self._site, self._scara, self.settings.view)
            for name in journal.remaining()
        ]

        def report(status: Status) -> None:
            message = PatrolStatus(**status._asdict())
            self._status.publish(message)
            self.on_executor(lambda: handle.publish_feedback(PatrolAction.Feedback(status=message)))

        robot = self._robot
        end = Patrol(
            robot,
            robot,
            robot,
            journal,
            self._control,
            self.settings.patrol,
            report,
            lambda o: self._stops.publish(_message(o)),
        ).run(stops)
        result.patrol, result.error_msg = journal.patrol, end.reason
        result.outcomes = [_message(outcome) for outcome in journal.outcomes.values()]
        result.error_code = {"failed": result.NO_ANSWER, "cancelled": result.CANCELLED}.get(
            end.state, result.NONE
        )


def _message(outcome: Outcome) -> Any:
    return StopOutcome(**outcome.model_dump(exclude_none=True))


def main() -> None:
    run_node(PatrolNode)
