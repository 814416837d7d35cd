"""The patrol, written once for ROS and for the simulator: fold, drive, aim, capture."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, Protocol, TypeVar

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.aiming import Aimed
from greenhouse_inspector.robot.aisles import legs
from greenhouse_inspector.robot.control import Control
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer, Refused, Stuck
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.route import Stop, View, home_of
from greenhouse_inspector.robot.settings import PatrolSettings
from greenhouse_inspector.robot.status import Status

Result = TypeVar("Result")
_RETRY_SECONDS = 1.0


class Navigator(Protocol):
    def go_to(self, goal: FloorPose) -> int:
        """Return the number of recoveries that it took."""

    def where(self) -> FloorPose: ...


class Arm(Protocol):
    def aim(self, slot_name: str) -> Aimed: ...

    def point(self, view: View) -> Aimed: ...

    def fold(self) -> None: ...


class Camera(Protocol):
    def capture(self, patrol: str, slot: str, flags: Sequence[str]) -> str:
        """Return the id of a capture that is on disk. `slot` is the one aimed at, if any."""


@dataclass(frozen=True)
class Whereabouts:
    status: Status
    pose: FloorPose | None
    halted: bool


@dataclass
class _Visit:
    """What is done at a stop, which a pause or a fault does not undo."""

    stop: Stop
    targets: deque[str | View]
    captures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)


@dataclass
class Patrol:
    navigator: Navigator
    arm: Arm
    camera: Camera
    site: Site
    journal: Journal
    orders: Orders = field(default_factory=Orders)
    settings: PatrolSettings = field(default_factory=PatrolSettings)
    control: Control = field(default_factory=Control)
    battery_low: Callable[[], bool] = lambda: False
    on_status: Callable[[Status], None] = lambda _: None
    on_outcome: Callable[[Outcome], None] = lambda _: None

    def run(self) -> Status:
        """Give each stop exactly one outcome, however the patrol ends."""
        self._ahead, self._took = deque(self.journal.remaining()), list[float]()
        self._trouble, self._patient_until = "", 0.0
        try:
            early = self._visit_all()
            self._despite_breaks(self._fold)
            if self.orders.home or self.battery_low():
                self._despite_breaks(self._go_home)
        except Interrupted:
            return self._end("cancelled", "the operator cancelled the patrol")
        except (NoAnswer, InputError) as fault:
            return self._end("failed", str(fault))
        return self._end("failed", early) if early else self._report("finished")

    def _visit_all(self) -> str:
        """Why it stopped early, if it did."""
        while self._ahead:
            if self.battery_low():
                return "the battery is low"
            stop = self._ahead[0]
            visit = _Visit(stop, deque([*stop.slots, *stop.views]))
            outcome = self._despite_breaks(partial(self._visit, visit))
            self._ahead.popleft()
            self._record([outcome])
            if outcome.outcome == "failed" and self.orders.stop_on_failure:
                return f"stop {outcome.stop} failed, and the orders were to stop then"
        return ""

    def _visit(self, visit: _Visit) -> Outcome:
        began, stop = time.monotonic(), visit.stop
        self._fold()
        try:
            self._step("driving", stop.name)
            if recoveries := self._drive(stop.pose):
                visit.notes.append(f"navigator recoveries: {recoveries}")
        except Refused as refusal:
            visit.targets.clear()
            visit.refusals.append(str(refusal))
        while visit.targets:
            try:
                self._take(visit.targets[0], visit)
            except Refused as refusal:
                visit.refusals.append(str(refusal))
            visit.targets.popleft()
            self._trouble = ""
        self._took.append(time.monotonic() - began)
        reasons = visit.refusals or ["captured" if visit.captures else "reached", *visit.notes]
        return Outcome(
            patrol=self.journal.patrol,
            stop=stop.name,
            outcome="failed" if visit.refusals else "done",
            reason=", ".join(dict.fromkeys(reasons)),
            captures=tuple(visit.captures),
        )

    def _take(self, target: str | View, visit: _Visit) -> None:
        self._step("aiming", visit.stop.name)
        aimed = self.arm.aim(target) if isinstance(target, str) else self.arm.point(target)
        self._step("capturing", visit.stop.name)
        slot = target if isinstance(target, str) else ""
        visit.captures.append(self.camera.capture(self.journal.patrol, slot, aimed.flags))
        visit.notes += aimed.flags

    def _fold(self) -> None:
        self._step("folding")
        try:
            self.arm.fold()
        except Refused as refusal:
            raise Stuck(f"the base will not drive with the arm out: {refusal}") from refusal

    def _go_home(self) -> None:
        self._step("homing")
        try:
            self._drive(home_of(self.site))
        except Refused as refusal:
            raise Stuck(f"the robot did not get home: {refusal}") from refusal

    def _drive(self, goal: FloorPose) -> int:
        recoveries = sum(map(self.navigator.go_to, legs(self.site, self.navigator.where(), goal)))
        here = self.navigator.where()
        distance, angle = (
            math.dist(here[:2], goal[:2]),
            abs(math.degrees(wrap(here.yaw - goal.yaw))),
        )
        if distance > self.settings.arrival_distance or angle > self.settings.arrival_angle_deg:
            raise Refused(
                f"the navigator reported success {distance:.2f} m and "
                f"{angle:.0f} degrees from the goal"
            )
        return recoveries

    def _despite_breaks(self, work: Callable[[], Result]) -> Result:
        """A pause or a silent part stops the work where it is, and it is then started again."""
        self._trouble = ""
        while True:
            try:
                return work()
            except Interrupted:
                if self.control.cancelled:
                    raise
                self._report("paused", reason=(reason := self.control.paused))
                self.control.wait_while(reason)
                self._trouble = ""
            except NoAnswer as fault:
                if not self._trouble:
                    self._patient_until = time.monotonic() + self.settings.patience
                if isinstance(fault, Stuck) or time.monotonic() >= self._patient_until:
                    raise
                self._trouble = str(fault)
                self._report("waiting", reason=self._trouble)
                self.control.rest(_RETRY_SECONDS)

    def _end(self, kind: Literal["failed", "cancelled"], reason: str) -> Status:
        patrol = self.journal.patrol
        left = [
            Outcome(patrol=patrol, stop=s.name, outcome=kind, reason=reason) for s in self._ahead
        ]
        self._ahead.clear()
        try:
            self._record(left)
        except InputError as unwritable:
            reason = reason if str(unwritable) in reason else f"{reason}; {unwritable}"
        return self._report(kind, reason=reason)

    def _record(self, outcomes: Sequence[Outcome]) -> None:
        try:
            self.journal.record(outcomes)
        finally:
            for outcome in outcomes:
                self.on_outcome(outcome)

    def _step(self, state: str, stop: str = "") -> None:
        self.control.check()
        self._report(state, stop, self._trouble)

    def _report(self, state: str, stop: str = "", reason: str = "") -> Status:
        counts, stops = self.journal.counts(), len(self.journal.route.stops)
        left = len(self._ahead) * sum(self._took) / max(len(self._took), 1)
        status = Status(
            self.journal.patrol, state, stop, reason, stops, counts["done"], counts["failed"], left
        )
        self.on_status(status)
        return status
