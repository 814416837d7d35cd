"""Conversions between what a crop finds and its ROS messages."""

import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np
from greenhouse_interfaces.msg import Model, Phenotype, PhenotypeArray, Trait
from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, CaptureInfo, Frame
from greenhouse_inspector.core.images import seconds
from greenhouse_inspector.core.inputs import read_frames
from greenhouse_inspector.core.observation import Instance, Observation
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.nodes.messages import header_of, point_of, xyz_of


def frames_of(file: Any) -> Iterator[Frame]:
    for frame in read_frames(Path(file.path), file.cloud_elevation_deg):
        named = {"recording": file.recording} if file.recording else {}
        yield replace(frame, info=frame.info.model_copy(update=named))


def envelope_of(seen: Frame | Observation, crop: str) -> Any:
    """For a frame's records, or for those of the frame that a record came from."""
    if isinstance(seen, Observation):
        info = CaptureInfo(id=seen.capture, time=seen.time, robot=seen.robot, patrol=seen.patrol)
        frame = seen.frame or ""
    else:
        info, frame = seen.info, seen.info.pose.frame if seen.info.pose else ""
    return PhenotypeArray(
        header=header_of(info.time.timestamp() if info.time else 0, frame),
        source=seen.source,
        capture=info.id or "",
        robot=info.robot or "",
        patrol=info.patrol or "",
        stop=info.stop or "",
        crop=crop,
    )


def detection_of(
    found: Instance, middle: Array | None, header: Any, track: int | None = None
) -> Any:
    """The pose is its middle in the header's frame, or zero where depth gives none."""
    x0, y0, x1, y1 = found.box
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = found.label, float(found.score)
    if middle is not None:
        result.pose.pose.position = point_of(middle)
    detection = Detection2D(header=header, results=[result], id=str(track or ""))
    centre = detection.bbox.center.position
    centre.x, centre.y = (x0 + x1 - 1) / 2, (y0 + y1 - 1) / 2
    detection.bbox.size_x, detection.bbox.size_y = float(x1 - x0), float(y1 - y0)
    return detection


def detections_of(capture: Capture, shown: Sequence[Observation], header: Any) -> Any:
    pose, detections = capture.info.pose, []
    to_header = (
        np.linalg.inv(pose.matrix()) if pose and pose.frame != header.frame_id else np.eye(4)
    )
    for one in shown:
        if one.box:
            middle = apply(to_header, np.array(one.position)) if one.position else None
            found = Instance.boxed(one.label, one.score or 1, one.box)
            detections.append(detection_of(found, middle, header, one.track))
    return Detection2DArray(header=header, detections=detections)


def phenotype_of(one: Observation) -> Any:
    return Phenotype(
        index=one.index,
        label=one.label,
        score=_number(one.score),
        slot=one.slot or "",
        track=-1 if one.track is None else one.track,
        box=one.box or [],
        position=point_of(one.position or (0, 0, 0)),
        frame=one.frame or "",
        traits=[_trait(name, value) for name, value in one.traits.items()],
        flags=list(one.flags),
        models=[Model(name=name, version=version) for name, version in one.models.items()],
        feature_names=list(one.features),
        features=array("d", one.features.values()),
    )


def observations_of(message: Any) -> list[Observation]:
    time = seconds(message.header.stamp)
    return [
        Observation(
            source=message.source,
            capture=message.capture,
            index=one.index,
            time=datetime.fromtimestamp(time, timezone.utc) if time else None,
            robot=message.robot or None,
            patrol=message.patrol or None,
            crop=message.crop,
            label=one.label,
            score=_optional(one.score),
            slot=one.slot or None,
            track=None if one.track < 0 else one.track,
            box=tuple(one.box) or None,
            position=xyz_of(one.position) if one.frame else None,
            frame=one.frame or None,
            traits={
                t.name: Value(t.text or t.value, t.unit, _optional(t.low), _optional(t.high))
                for t in one.traits
            },
            flags=tuple(one.flags),
            models={model.name: model.version for model in one.models},
            features=dict(zip(one.feature_names, one.features, strict=True)),
        )
        for one in message.phenotypes
    ]


def _trait(name: str, trait: Value) -> Any:
    text, number = (trait.value, None) if isinstance(trait.value, str) else ("", trait.value)
    return Trait(
        name=name,
        value=_number(number),
        text=text,
        unit=trait.unit,
        low=_number(trait.low),
        high=_number(trait.high),
    )


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _optional(value: float) -> float | None:
    return None if math.isnan(value) else value
