"""The node that runs any crop: `captures` or the live camera in, `phenotypes` out."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any

from greenhouse_interfaces.msg import PatrolStatus, PhenotypeArray
from vision_msgs.msg import Detection2DArray

from greenhouse_inspector.core.capture import Capture, CaptureInfo, Frame, Placement, new_id
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.runs import Runs
from greenhouse_inspector.core.site import read_site
from greenhouse_inspector.nodes.analysis import AnalysisNode
from greenhouse_inspector.nodes.debugging import DebugViews
from greenhouse_inspector.nodes.feeds import COLOR, DEPTH, RGBD, Feeds
from greenhouse_inspector.nodes.findings import detections_of, envelope_of, frames_of, phenotype_of
from greenhouse_inspector.nodes.qos import KEPT, LATEST
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.status import AT_REST

_QUIET_SECONDS = 1.0  # after which a run that no patrol is adding to has ended
_CUT_OFF_SECONDS = 30.0  # the same, for a recording whose last frame never came
_CAMERA_SILENT_SECONDS = 3.0


class CropNode(AnalysisNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("crop", ("site", "data", "robot", "overlays", "crop", "live"), **options)
        self._crop = self.settings.build(self.settings.crop)
        self.get_logger().info(f"{self._crop.name}: {self._crop.facts()}")
        self._runs, self._live_runs = Runs(self._crop), Runs(self._crop)
        self._follows, self._in_recording, self._waiting = (
            self._crop.run() is not None,
            False,
            False,
        )
        self._under_way = self._run_patrol = ""
        self._file_at = self._frame_at = time.monotonic()
        self._stamp: float | None = None
        self._detections = self.create_publisher(Detection2DArray, "detections", 1)
        self._phenotypes = self.create_publisher(PhenotypeArray, "phenotypes", KEPT)
        self.listen(self._crop.name, self._follows)
        if self.settings.live:
            self._site, self._transforms = read_site(self.settings.site), Transforms(self)
            self._feeds, self._stream = Feeds(self, RGBD, heard=self.wake.set), new_id()
            self._feeds.listen(True)
        self.create_subscription(PatrolStatus, "patrol/status", self._hear_status, LATEST)
        self._views = DebugViews(self, self._crop.name)  # last, since its topics mark it ready

    def work(self) -> None:
        super().work()
        self._publish(self._live_runs.finish())
        # Half a run would record things from their wrong views. The next start does it whole.
        if not (self._is_being_added_to() or self._in_recording or self._waiting):
            self._finish()

    def run_name(self) -> str | None:
        return self._runs.name if self._follows else None

    def analyse(self, file: Any) -> None:
        self._in_recording = bool(file.recording) and not file.last
        for frame in frames_of(file):
            found, info = self._crop.observe(frame), frame.info
            if info.run and info.run != self._runs.name:
                self._finish()
                self._run_patrol = info.run if self._follows and info.run == info.patrol else ""
            shown, settled = self._runs.add(frame, found)
            # A file's own message is the last with records, so that it ends its answer.
            self._publish(settled + (self._runs.finish() if file.last else []), frame)
            self._show(frame, shown, keep=True)
        if file.last:
            self._finish()
        self._file_at = time.monotonic()

    def refuse(self, file: Any, error: Any) -> None:
        if file.last:
            self._finish()
        self._phenotypes.publish(error)

    def between_files(self, waiting: bool) -> None:
        patience, self._waiting = (
            _CUT_OFF_SECONDS if self._in_recording else _QUIET_SECONDS,
            waiting,
        )
        if (
            not (waiting or self._is_being_added_to())
            and time.monotonic() > self._file_at + patience
        ):
            self._finish()
        if self.settings.live:
            self._look()

    def _hear_status(self, status: Any) -> None:
        self._under_way = "" if status.state in AT_REST else status.patrol

    def _is_being_added_to(self) -> bool:
        return self._runs.name == self._under_way

    def _finish(self) -> None:
        self._publish(self._runs.finish())
        if patrol := self._run_patrol:
            self._run_patrol = ""
            self._phenotypes.publish(
                PhenotypeArray(robot=self.settings.robot, patrol=patrol, crop=self._crop.name)
            )

    def _look(self) -> None:
        """At the newest frame only. Those that came while the last was worked on are dropped."""
        has_depth = self.count_publishers(self.resolve_topic_name(DEPTH)) > 0
        images = self._feeds.rgbd() if has_depth else self._feeds.color()
        if not images or (stamp := seconds(images[0].header.stamp)) == self._stamp:
            if time.monotonic() > self._frame_at + _CAMERA_SILENT_SECONDS:
                self._publish(self._live_runs.finish())
                self._frame_at = time.monotonic()
                self.health.say(
                    f"no new picture came on {self.resolve_topic_name(COLOR)}"
                    + ", with its depth" * has_depth
                )
            return
        self._stamp, self._frame_at, header = stamp, time.monotonic(), images[0].header
        info = CaptureInfo(
            id=new_id(),
            time=datetime.fromtimestamp(stamp, timezone.utc),
            robot=self.settings.robot,
            recording=self._stream,
        )
        if placed := self._transforms.in_world(header.frame_id, stamp):
            on_site = placed[1] == MAP_FRAME and "site" in self.settings.model_fields_set
            info = (
                info.seen_from(placed[0], self._site)
                if on_site
                else info.model_copy(update={"pose": Placement.of(*placed)})
            )
        try:
            frame = replace(
                self._feeds.capture(images, info), source=self.resolve_topic_name(COLOR)
            )
            shown, settled = self._live_runs.add(frame, self._crop.observe(frame))
        except InputError as error:
            self.health.say(str(error))
        else:
            self._show(frame, shown, keep=False, header=header)
            self._publish(settled)

    def _show(self, frame: Frame, shown: list[Observation], keep: bool, header: Any = None) -> None:
        self.health.say(None, **self._crop.facts())
        header = header or envelope_of(frame, self._crop.name).header
        if isinstance(frame, Capture) and self._detections.get_subscription_count():
            self._detections.publish(detections_of(frame, shown, header))
        self._views.show(frame, shown, header, keep)

    def _publish(self, records: Sequence[Observation], answering: Frame | None = None) -> None:
        by_capture = defaultdict(list)
        for one in records:
            by_capture[one.capture, one.source].append(one)
        own = by_capture.pop((answering.info.id or "", answering.source), []) if answering else []
        envelopes = [
            (envelope_of(group[0], self._crop.name), group) for group in by_capture.values()
        ]
        envelopes += [(envelope_of(answering, self._crop.name), own)] if answering else []
        for message, group in envelopes:
            message.phenotypes = [phenotype_of(one) for one in group]
            self._phenotypes.publish(message)


def main() -> None:
    run_node(CropNode)
