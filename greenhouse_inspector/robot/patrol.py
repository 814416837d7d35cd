"""The patrol, written once for ROS and for the simulator: fold, drive, aim, capture."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeVar

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.pose import FloorPose, wrap
from greenhouse_inspector.robot.aiming import Aimed
from greenhouse_inspector.robot.control import Control
from greenhouse_inspector.robot.faults import Interrupted, NoAnswer, Refused
from greenhouse_inspector.robot.journal import Journal, Outcome
from greenhouse_inspector.robot.route import Stop
from greenhouse_inspector.robot.settings import PatrolSettings

Result = TypeVar("Result")


class Navigator(Protocol):
    def go_to(self, goal: FloorPose) -> int:
        """Return the number of recoveries that it took."""

    def where(self) -> FloorPose: ...


class Arm(Protocol):
    def aim(self, slot_name: str) -> Aimed: ...

    def fold(self) -> None: ...


class Camera(Protocol):
    def capture(self, patrol: str, stop: str, flags: Sequence[str]) -> str:
        """Return the id of a capture that is on disk."""


class Status(NamedTuple):
    patrol: str
    state: str
    stop: str
    reason: str
    stops: int
    stops_done: int
    stops_failed: int


@dataclass
class Patrol:
    navigator: Navigator
    arm: Arm
    camera: Camera
    journal: Journal
    control: Control
    settings: PatrolSettings
    on_status: Callable[[Status], None] = lambda _: None
    on_outcome: Callable[[Outcome], None] = lambda _: None

    def run(self, stops: Sequence[Stop]) -> Status:
        """Give each stop exactly one outcome, however the patrol ends."""
        ahead = deque(stops)
        try:
            while ahead:
                self._record([self._despite_pauses(lambda: self._visit(ahead[0]))])
                ahead.popleft()
            self._despite_pauses(self._fold)
        except Interrupted:
            return self._end(ahead, "cancelled", "the operator cancelled the patrol")
        except (NoAnswer, InputError) as fault:
            return self._end(ahead, "failed", str(fault))
        return self._report("finished")

    def _visit(self, stop: Stop) -> Outcome:
        patrol = self.journal.patrol
        self._fold()
        try:
            self._step("driving", stop.slot)
            recoveries = self.navigator.go_to(stop.pose)
            self._check_arrival(stop.pose)
            self._step("aiming", stop.slot)
            aimed = self.arm.aim(stop.slot)
            self._step("capturing", stop.slot)
            capture = self.camera.capture(patrol, stop.slot, aimed.flags)
        except Refused as refusal:
            return Outcome(patrol=patrol, stop=stop.slot, outcome="failed", reason=str(refusal))
        notes = [
            "captured",
            *aimed.flags,
            *([f"navigator recoveries: {recoveries}"] if recoveries else []),
        ]
        return Outcome(
            patrol=patrol, stop=stop.slot, outcome="done", reason=", ".join(notes), capture=capture
        )

    def _fold(self) -> None:
        self._step("folding")
        try:
            self.arm.fold()
        except Refused as refusal:
            raise NoAnswer(f"the base will not drive with the arm out: {refusal}") from refusal

    def _check_arrival(self, goal: FloorPose) -> None:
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

    def _despite_pauses(self, work: Callable[[], Result]) -> Result:
        """A pause stops the work where it is, and resuming starts it again."""
        while True:
            try:
                return work()
            except Interrupted:
                if self.control.cancelled:
                    raise
                self._report("paused", reason="the operator paused the patrol")
                self.control.wait_while_paused()

    def _end(
        self, ahead: Sequence[Stop], kind: Literal["failed", "cancelled"], reason: str
    ) -> Status:
        try:
            self._record(
                [
                    Outcome(patrol=self.journal.patrol, stop=s.slot, outcome=kind, reason=reason)
                    for s in ahead
                ]
            )
        except InputError as unwritable:
            reason = str(unwritable)
        return self._report(kind, reason=reason)

    def _record(self, outcomes: Sequence[Outcome]) -> None:
        self.journal.record(outcomes)
        for outcome in outcomes:
            self.on_outcome(outcome)

    def _step(self, state: str, stop: str = "") -> None:
        self.control.check()
        self._report(state, stop)

    def _report(self, state: str, stop: str = "", reason: str = "") -> Status:
        journal = self.journal
        status = Status(
            journal.patrol,
            state,
            stop,
            reason,
            len(journal.slots),
            journal.count("done"),
            journal.count("failed"),
        )
        self.on_status(status)
        return status
