"""Conversions between poses, pictures and maps and their ROS messages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Twist, Vector3
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.camera import CalibrationFile, Camera
from greenhouse_inspector.core.pose import from_quaternion, quaternion
from greenhouse_inspector.robot.occupancy import FREE, OCCUPIED, UNKNOWN, Grid


def stamp_of(time: float) -> Any:
    whole, microseconds = divmod(round(time * 1e6), 1_000_000)
    return Time(sec=whole, nanosec=microseconds * 1000)


def header_of(time: float, frame: str) -> Any:
    return Header(stamp=stamp_of(time), frame_id=frame)


def point_of(xyz: Sequence[float] | Array) -> Any:
    return Point(x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def pose_of(matrix: Array) -> Any:
    x, y, z, w = quaternion(matrix)
    return Pose(position=point_of(matrix[:3, 3]), orientation=Quaternion(x=x, y=y, z=z, w=w))


def xyz_of(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def xyzw_of(rotation: Any) -> tuple[float, float, float, float]:
    return rotation.x, rotation.y, rotation.z, rotation.w


def matrix_of(pose: Any) -> Array:
    return from_quaternion(xyz_of(pose.position), xyzw_of(pose.orientation))


def grid_of(message: Any) -> Grid:
    info = message.info
    occupancy = np.asarray(message.data).reshape(info.height, info.width)
    cells = np.select(
        [occupancy > 65, (occupancy >= 0) & (occupancy < 20)], [OCCUPIED, FREE], UNKNOWN
    )
    origin = np.array(xyz_of(info.origin.position)[:2])
    return Grid(cells.astype(np.uint8), origin, round(info.resolution, 6))


def twist_of(forward: float, left: float, turn: float) -> Any:
    return Twist(linear=Vector3(x=float(forward), y=float(left)), angular=Vector3(z=float(turn)))


def speeds_of(twist: Any) -> Array:
    return np.array([twist.linear.x, twist.linear.y, twist.angular.z])


def link_of(time: float, parent: str, child: str, matrix: Array) -> Any:
    link = TransformStamped(header=header_of(time, parent), child_frame_id=child)
    x, y, z = matrix[:3, 3].tolist()
    link.transform.translation = Vector3(x=x, y=y, z=z)
    link.transform.rotation = pose_of(matrix).orientation
    return link


def image_of(pixels: Array, encoding: str, header: Any) -> Any:
    image = Image(
        header=header,
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        step=pixels[0].nbytes,
    )
    image.data.frombytes(pixels.tobytes())  # assigning the array is a thousand times slower
    return image


def camera_info_of(camera: Camera, header: Any) -> Any:
    file = CalibrationFile.of(camera)
    k = file.camera_matrix.data
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model=file.distortion_model,
        d=file.distortion_coefficients.data,
        k=k,
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[*k[:3], 0.0, *k[3:6], 0.0, *k[6:], 0.0],
    )
