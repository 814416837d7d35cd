"""The scan node: the lidar's scans at one length, and without the robot's own mast."""

import math
from array import array
from typing import Any

import numpy as np
from sensor_msgs.msg import LaserScan

from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.qos import SENSOR
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.robot.description import LIDAR_FRAME, Description
from greenhouse_inspector.robot.scans import BEAMS, BEARINGS, resample, without_robot


class ScanNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("scan", ("hardware",), **options)
        description = Description(self.settings.hardware)
        self._robot = description.pose_of(LIDAR_FRAME), description.footprint
        self._scans = self.create_publisher(LaserScan, "scan", 5)
        self.create_subscription(LaserScan, "lidar/scan", self._resample, SENSOR)

    def _resample(self, scan: Any) -> None:
        limits = scan.range_min, scan.range_max
        ranges = resample(np.asarray(scan.ranges), scan.angle_min, scan.angle_increment, limits)
        scan.ranges = array("f", without_robot(ranges, *self._robot).tolist())
        scan.angle_min, scan.angle_max = BEARINGS[[0, -1]].tolist()
        scan.angle_increment, scan.time_increment = math.tau / BEAMS, 0.0
        scan.header.frame_id, scan.intensities = LIDAR_FRAME, []
        self._scans.publish(scan)


def main() -> None:
    run_node(ScanNode)
