"""Arm paths that keep clear of benches and crop, and their timing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.site import Bench
from greenhouse_inspector.robot.faults import Refused
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import ArmSettings

_HEAD_RADIUS = 0.08
# A cubic that starts and ends at rest peaks at this multiple of its mean speed.
_PEAK_OVER_MEAN = 1.5
_SHORTEST_MOVE = 0.3


def durations(arm: Scara, path: Sequence[Array]) -> list[float]:
    """Seconds for each leg, with no joint over its speed limit."""
    return [
        max(_PEAK_OVER_MEAN * float((np.abs(b - a) / arm.speeds).max()), _SHORTEST_MOVE)
        for a, b in pairwise(path)
    ]


def room(
    arm: Scara, joints: Array, base: Array, benches: Sequence[Bench], settings: ArmSettings
) -> float:
    """The least margin over (n, 5) poses; negative is too close.

    The whole arm is taken to hang as low as its head, and the crop to fill its bench.
    """
    skeleton = arm.skeleton(joints)
    shares = np.linspace(0, 1, 6)[:, None, None, None]
    flat = skeleton[:, :-1] + shares * np.diff(skeleton, axis=1)
    points = apply(base, np.insert(flat, 2, 0, axis=-1))
    lens_height = (base[2, 3] + arm.wrist_height + joints[:, 0])[:, None]
    gaps = [
        np.maximum(bench.gap(points), lens_height - bench.height - settings.crop_height).min()
        for bench in benches
    ]
    return float(min(gaps)) - _HEAD_RADIUS - settings.clearance


def safe_path(
    arm: Scara,
    start: Array,
    goals: Sequence[Array],
    base: Array,
    benches: Sequence[Bench],
    settings: ArmSettings,
) -> list[Array]:
    """The quickest clear path to any of `goals`: straight, or lifting before it swings."""
    # An arm that starts too close may still move, as long as it gets no closer.
    least = min(room(arm, start[None], base, benches, settings) - 1e-9, 0)
    paths = []
    for goal in goals:
        paths.append([start, goal])
        for lift in (max(start[0], goal[0]), arm.upper[0]):
            raised = [np.r_[lift, end[1:]] for end in (start, goal)]
            paths.append(
                [
                    start,
                    *(p for p, end in zip(raised, (start, goal), strict=True) if p[0] != end[0]),
                    goal,
                ]
            )
    for path in sorted(paths, key=lambda path: sum(durations(arm, path))):
        swept = np.vstack([np.linspace(a, b, 60) for a, b in pairwise(path)])
        if room(arm, swept, base, benches, settings) >= least:
            return path
    raise Refused("the arm would come too close to a bench or its crop")
