"""Actions as blocking calls, for worker threads, with a limit on every wait."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.nodes.waiting import WaitingNode
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer, Refused

Check = Callable[[], None]
RESULT_SECONDS = 20  # each status message lists every goal whose result is still kept
_LOOK_SECONDS = 0.1
_CANCEL_SECONDS = 2.0


class Rejected(NoAnswer):
    """The server is busy, or not yet active."""


class Restarted(NoAnswer):
    """A new server knows nothing of the old one's goal."""


class Client:
    def __init__(self, node: WaitingNode, kind: Any, name: str) -> None:
        self._node, self._client = node, ActionClient(node, kind, name)
        self.name = node.resolve_topic_name(name)

    def ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def call(
        self,
        goal: Any,
        check: Check,
        timeout: float,
        on_feedback: Callable[[Any], None] | None = None,
        heartbeat: bool = False,
    ) -> tuple[bool, Any]:
        """Whether the goal succeeded, and its result. A failed wait cancels the goal.

        With `heartbeat`, a server whose feedback stops is taken for dead.
        """
        node, heard, looked = self._node, 0.0, 0.0

        def hear(message: Any) -> None:
            nonlocal heard
            heard = time.monotonic()
            if on_feedback:
                on_feedback(message.feedback)

        def alive() -> None:
            nonlocal looked
            check()
            if (now := time.monotonic()) < looked + _LOOK_SECONDS:
                return
            looked = now
            # DDS takes 20 s to miss a killed server, but hears of its successor at once.
            if self._servers() - servers:
                raise Restarted(f"the action server {self.name} was restarted")
            if not self.ready() or (heartbeat and now - heard > node.patience):
                raise NoAnswer(f"the action server {self.name} stopped answering")

        node.wait(self.ready, f"no action server {self.name} appeared", check)
        check()
        servers, heard, looked = self._servers(), time.monotonic(), time.monotonic()
        sent, finished = node.on_executor(lambda: self._client.send_goal_async(goal, hear)), None
        try:
            node.wait(sent.done, f"{self.name} did not take the goal", alive)
            if not sent.result().accepted:
                raise Rejected(f"{self.name} rejected the goal")
            finished = node.on_executor(sent.result().get_result_async)
            node.wait(finished.done, f"{self.name} did not finish", alive, timeout)
        except BaseException as stopped:
            node.on_executor(lambda: sent.add_done_callback(_cancel))
            if finished and not isinstance(stopped, NoAnswer):
                node.wait(finished.done, f"{self.name} did not stop")
            raise
        if finished.result().status == GoalStatus.STATUS_UNKNOWN:
            raise Restarted(f"the action server {self.name} was restarted")
        return finished.result().status == GoalStatus.STATUS_SUCCEEDED, finished.result().result

    def cancel_all(self) -> None:
        """Such as those that this node sent before it was killed. A missing server has none."""
        node, name = self._node, f"{self.name}/_action/cancel_goal"
        service = node.on_executor(lambda: node.create_client(CancelGoal, name))
        with suppress(NoAnswer):
            node.wait(service.service_is_ready, "", timeout=_CANCEL_SECONDS)
            answer = node.on_executor(lambda: service.call_async(CancelGoal.Request()))
            node.wait(answer.done, "", timeout=_CANCEL_SECONDS)
        node.on_executor(lambda: node.destroy_client(service))

    def _servers(self) -> set[bytes]:
        found = self._node.get_publishers_info_by_topic(f"{self.name}/_action/status")
        return {bytes(one.endpoint_gid) for one in found}


def _cancel(sent: Any) -> None:
    if sent.result().accepted:
        sent.result().cancel_goal_async()


class Server:
    """Runs one goal at a time on a worker thread. `work` fills in the result or raises a fault."""

    def __init__(
        self, node: WaitingNode, kind: Any, name: str, work: Callable[[Any, Any, Check], None]
    ) -> None:
        self._node, self._kind, self._work = node, kind, work
        self.busy = False
        self._server = ActionServer(
            node,
            kind,
            name,
            self._execute,
            goal_callback=self._admit,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=RESULT_SECONDS,
        )

    def _admit(self, _: Any) -> Any:
        if self.busy or self._node.closing:
            return GoalResponse.REJECT
        self.busy = True
        return GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        result, done = self._kind.Result(), Future()
        threading.Thread(target=self._run, args=(handle, result, done), daemon=True).start()
        succeeded = await done
        self.busy = False
        if handle.is_cancel_requested:
            handle.canceled()
        elif succeeded:
            handle.succeed()
        else:
            handle.abort()
        return result

    def _run(self, handle: Any, result: Any, done: Any) -> None:
        def check() -> None:
            self._node.check_open()
            if handle.is_cancel_requested:
                raise Interrupted

        succeeded = False
        try:
            self._work(handle, result, check)
            succeeded = not result.error_code
        except Interrupted:
            result.error_code, result.error_msg = result.CANCELLED, "cancelled"
        except (Refused, InputError, NoAnswer) as fault:
            result.error_code = result.NO_ANSWER if isinstance(fault, NoAnswer) else result.REFUSED
            result.error_msg = str(fault)
            self._node.get_logger().warning(str(fault))
        finally:
            self._node.executor.create_task(done.set_result, succeeded)


def result_or_fault(name: str, succeeded: bool, result: Any) -> Any:
    """The other side of `Server`: raise the fault that it reported."""
    if not succeeded:
        fault = Refused if result.error_code == result.REFUSED else NoAnswer
        raise fault(result.error_msg or f"{name} failed; see its node's log")
    return result
