"""Notices a robot that is not where it believes, as after a restart away from home."""

import math
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan

from greenhouse_inspector.core.pose import FloorPose, apply
from greenhouse_inspector.nodes.actions import Check
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.feeds import Feeds
from greenhouse_inspector.nodes.messages import grid_of
from greenhouse_inspector.nodes.qos import LATEST
from greenhouse_inspector.nodes.transforms import MAP_FRAME, Transforms
from greenhouse_inspector.robot.faults import Stuck
from greenhouse_inspector.robot.occupancy import Grid

_AT_HOME = 0.5


class Localisation:
    def __init__(self, node: BaseNode, transforms: Transforms) -> None:
        self._node, self._transforms = node, transforms
        self._scans = Feeds(node, {"scan": LaserScan})
        self._map: Grid | None = None
        node.create_subscription(OccupancyGrid, "map", self._hear_map, LATEST)

    def may_be_reset(self, home: FloorPose, check: Check) -> bool:
        """A localiser that has been restarted believes that it is at home, wherever it is."""
        here = self._transforms.base_pose(check)
        return bool(self._map) and math.dist(here[:2], home[:2]) < _AT_HOME

    def confirm(self, check: Check) -> None:
        """For a base that stands still. With no map, there is nothing to hold the scan to."""
        node, least = self._node, self._node.settings.patrol.least_map_match
        if not (self._map and least):
            return
        silent = f"nothing came on {node.resolve_topic_name('scan')}"
        with self._scans.listening():
            [scan, *_] = node.wait(lambda: self._scans.fresh("scan") or None, silent, check)
        ranges = np.asarray(scan.ranges)
        bearings = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        beams = np.stack([np.cos(bearings), np.sin(bearings), 0 * bearings], axis=1)
        real = (ranges > scan.range_min) & (ranges < scan.range_max)
        lidar = self._transforms.wait_for(MAP_FRAME, scan.header.frame_id, check)
        hits = apply(lidar, beams[real] * ranges[real, None])[:, :2]
        if (match := self._map.agreement(hits)) < least:
            raise Stuck(
                f"the robot seems lost, as only {match:.0%} of its scan lies on the map; set its "
                "pose in RViz, or start it again at home"
            )

    def _hear_map(self, message: Any) -> None:
        self._map = grid_of(message)
