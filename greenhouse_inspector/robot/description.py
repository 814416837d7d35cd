"""The robot's URDF as a tree of transforms."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import xacro
from urdf_parser_py.urdf import URDF

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.pose import from_xyz_rpy
from greenhouse_inspector.robot.settings import HardwareSettings

BASE_FRAME = "base_link"
CAMERA_FRAME = "camera_color_optical_frame"
LIDAR_FRAME = "laser_link"
THERMAL_FRAME = "thermal_optical_frame"


@dataclass(frozen=True)
class Joint:
    name: str
    kind: str
    parent: str
    child: str
    origin: Array
    axis: Array
    lower: float
    upper: float
    speed: float

    def transform(self, position: float = 0.0) -> Array:
        motion = self.axis * position
        if self.kind == "prismatic":
            return np.asarray(self.origin @ from_xyz_rpy(motion))
        return np.asarray(self.origin @ from_xyz_rpy((0, 0, 0), motion.tolist()))


def expand(hardware: HardwareSettings, gazebo: bool = False) -> str:
    """The xacro model as URDF text."""
    mounts = hardware.model_dump(include={"camera_mount", "thermal_mount", "head_mount"})
    arguments = {name: " ".join(map(str, mount)) for name, mount in mounts.items()} | {
        "arm": str(hardware.arm).lower(),
        "arm_plugin": hardware.arm_plugin,
        "base": hardware.base,
        "camera": hardware.camera,
        "gazebo": str(gazebo).lower(),
    }
    with blaming(hardware.urdf, Exception):
        return str(xacro.process_file(str(hardware.urdf), mappings=arguments).toxml())


class Description:
    def __init__(self, hardware: HardwareSettings | None = None) -> None:
        hardware = hardware or HardwareSettings()
        self.path = hardware.urdf
        # The parser does not know ros2_control's tags, and would complain of them.
        self.text = expand(hardware.model_copy(update={"arm_plugin": ""}))
        with blaming(self.path, Exception):
            urdf = URDF.from_xml_string(self.text)
            self.joints = {joint.child: _joint(joint) for joint in urdf.joints}
            base = urdf.link_map[BASE_FRAME].collision
            if base is None or not hasattr(base.geometry, "size"):
                raise InputError(f"{BASE_FRAME} needs a collision box, which is its footprint")
            self.footprint: tuple[float, float] = tuple(base.geometry.size[:2])
        self.arm_joints = [joint for joint in self.chain(CAMERA_FRAME) if joint.kind != "fixed"]

    def chain(self, link: str) -> list[Joint]:
        """The joints from the base to `link`."""
        if link == BASE_FRAME:
            return []
        if link not in self.joints:
            raise InputError(f"{self.path}: no chain of joints leads from {BASE_FRAME} to {link}")
        return [*self.chain(self.joints[link].parent), self.joints[link]]

    def pose_of(self, link: str, positions: Mapping[str, float] | None = None) -> Array:
        pose = np.eye(4)
        for joint in self.chain(link):
            pose = pose @ joint.transform((positions or {}).get(joint.name, 0.0))
        return pose


def _joint(joint: URDF) -> Joint:
    origin, limit = joint.origin, joint.limit
    return Joint(
        name=joint.name,
        kind=joint.type,
        parent=joint.parent,
        child=joint.child,
        origin=from_xyz_rpy(origin.xyz or (0, 0, 0), origin.rpy or (0, 0, 0))
        if origin
        else np.eye(4),
        axis=np.array(joint.axis or (1, 0, 0), float),
        lower=limit.lower if limit else 0.0,
        upper=limit.upper if limit else 0.0,
        speed=limit.velocity if limit else 0.0,
    )
