"""Odometry from four mecanum wheels, as a real base's firmware would get it wrong."""

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.robot.description import Description

WHEELS = ("front_left_wheel", "front_right_wheel", "back_left_wheel", "back_right_wheel")
# Rollers slip sideways, and tyres wear unevenly, which reads as a slow turn.
_MISREADING = np.array([[1.02, 0, 0], [0, 1.05, 0], [0.015, 0, 1.03]])


class Wheels:
    def __init__(self, description: Description) -> None:
        x, y, radius = description.pose_of(f"{WHEELS[0]}_link")[:3, 3]
        signs = np.array([[1, 1, 1, 1], [-1, 1, 1, -1], [-1, 1, -1, 1]])
        self._to_twist = _MISREADING @ (signs * radius / 4 / [[1], [1], [x + y]])

    def twist(self, speeds: Array) -> Array:
        """Forward, left and turning speed, from the wheels' radians a second."""
        return np.asarray(self._to_twist @ speeds)
