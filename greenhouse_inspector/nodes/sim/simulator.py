"""The simulator node: clock, drivers, arm controller and the stand-in for Nav2."""

import time
from typing import Any

from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool, Trigger

from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import stamp_of
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.sim.drivers import BaseDrivers, HeadDrivers
from greenhouse_inspector.nodes.sim.motion import servers_for
from greenhouse_inspector.sim.world import World

_TICK, _IDLE_TICK = 0.04, 0.2
_IDLE_AFTER = 2.0  # seconds in which nothing moves, and nobody reads a sensor
_FRAME_PERIOD = 0.2


class SimulatorNode(BaseNode):
    """The clock runs `sim.speed` times faster while the robot moves. At rest it runs in real
    time, so that the nodes' computing counts for what it takes, and it stops while rendering."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", ("site", "hardware", "arm", "sim"), **options)
        self._world = World(self.settings.simulated_site(), self.settings.sim.seed, self.settings)
        self._epoch, self._paused = time.time(), False
        self._clock_publisher = self.create_publisher(Clock, "/clock", 1)
        self._base, self._head = BaseDrivers(self, self._world), HeadDrivers(self, self._world)
        self._servers = servers_for(self, self._world).values()
        self.create_service(SetBool, "sim/pause", self._pause)
        self.create_service(Trigger, "sim/reset_clock", self._reset_clock)
        self._next_frame = 0.0
        self._step, self._busy_at = _TICK, time.monotonic()
        self._timer = self.every(_TICK, self._tick)

    def _tick(self) -> None:
        world = self._world
        moving = bool(world.base.legs or world.arm.legs)
        if moving or world.twist.any() or self._base.watched() or self._head.watched():
            self._busy_at = time.monotonic()
        step = _TICK if time.monotonic() < self._busy_at + _IDLE_AFTER else _IDLE_TICK
        if step != self._step:
            self._step, self._timer.timer_period_ns = step, round(step * 1e9)
            self._timer.reset()
        if not self._paused:
            world.advance(step * (self.settings.sim.speed if moving else 1))
        now = self._epoch + world.seconds
        self._clock_publisher.publish(Clock(clock=stamp_of(now)))
        self._base.publish(now)
        for server in self._servers:
            server.update()
        if not self._paused and time.monotonic() >= self._next_frame and self._head.watched():
            self._head.publish_pictures(now)
            self._next_frame = time.monotonic() + _FRAME_PERIOD

    def _pause(self, request: Any, response: Any) -> Any:
        self._paused, response.success = request.data, True
        return response

    def _reset_clock(self, _: Any, response: Any) -> Any:
        self._world.seconds, response.success = 0.0, True
        return response


def main() -> None:
    run_node(SimulatorNode)
