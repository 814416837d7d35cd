"""The safety node: the only way from `cmd_vel` to the base, and the emergency stop's latch."""

import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.emergency import CLEAR, LATCHED, STATE, STOP
from greenhouse_inspector.nodes.joints import Joints
from greenhouse_inspector.nodes.messages import speeds_of, twist_of
from greenhouse_inspector.nodes.qos import LATEST, SENSOR
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.robot.aiming import is_folded
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.settings import TOP_SPEED

_COMMAND_LIFE = 0.6
_JOINTS_LIFE = 2.0
_STILL_PRESSED = 1.0


class SafetyNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("safety", ("data", "hardware", "arm"), **options)
        self._joints = Joints(self, Description(self.settings.hardware))
        self._mark = Workspace(self.settings.data).emergency_stop
        self._pressed = -math.inf
        self._base = self.create_publisher(Twist, "base/cmd_vel", 1)
        self.create_subscription(Twist, "cmd_vel", self._pass_on, SENSOR)
        # A reliable reader loses no press, but would not hear a best-effort button.
        for qos in (10, SENSOR):
            self.create_subscription(Bool, STOP, self._press, qos)
        self.create_service(Trigger, CLEAR, self._clear)
        self._expiry = self.every(_COMMAND_LIFE, self._halt)
        self.every(_JOINTS_LIFE / 4, lambda: self._joints.recent(0))
        self._state = self.create_publisher(Bool, STATE, LATEST)
        self._latch(self._mark.exists())
        self._expiry.reset()  # the base may not have heard that first halt

    def _objection(self) -> str | None:
        if self._latched:
            return LATCHED
        if not self._joints.names:
            return None
        if (joints := self._joints.recent(_JOINTS_LIFE)) is None:
            return "the base is held, since the arm's joints are not reported"
        return (
            None
            if is_folded(joints, self.settings.arm)
            else "the base is held while the arm is out"
        )

    def _pass_on(self, command: Any) -> None:
        speeds, objection = speeds_of(command), self._objection()
        if (objection or "") != self.health.problem and (speeds.any() or not objection):
            self.health.say(objection)
        if objection or not np.isfinite(speeds).all():
            self._halt()
        else:
            self._expiry.reset()
            self._base.publish(twist_of(*speeds / max(math.hypot(*speeds[:2]) / TOP_SPEED, 1)))

    def _halt(self) -> None:
        self._expiry.cancel()
        self._base.publish(Twist())

    def _press(self, button: Any) -> None:
        self._pressed = time.monotonic() if button.data else -math.inf
        if button.data and not self._latched:
            self._latch(True)

    def _clear(self, _: Any, response: Any) -> Any:
        response.success = time.monotonic() - self._pressed > _STILL_PRESSED
        if response.success:
            self._latch(False)
        else:
            response.message = "the emergency stop is still pressed"
        return response

    def _latch(self, latched: bool) -> None:
        self._latched = latched
        self._halt()
        self._state.publish(Bool(data=latched))
        self.health.say(LATCHED if latched else None)
        try:  # on disk, so that a restart does not clear it
            self._mark.parent.mkdir(parents=True, exist_ok=True)
            self._mark.touch() if latched else self._mark.unlink(missing_ok=True)
        except OSError as error:
            self.get_logger().error(f"{self._mark}: {error.strerror}")


def main() -> None:
    run_node(SafetyNode)
