"""Settings of the robot and the patrol. Each is also a ROS parameter of its node."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings

TOP_SPEED = 0.5
Mount = tuple[float, float, float, float, float, float]  # x, y, z, roll, pitch, yaw
# The colour picture's width and height in degrees, a little under the makers' figures.
_FIELDS = {"gemini_336l": (88.0, 56.0), "gemini_335": (84.0, 53.0), "d435i": (68.0, 41.0)}


class HardwareSettings(Settings):
    urdf: Path = resource("urdf/inspector.urdf.xacro")
    base: Literal["scout_mini_omni", "ranger_mini_v2", "ranger_mini_v3", "bunker", "none"] = (
        "scout_mini_omni"
    )
    can_port: str = "can0"
    lidar: Literal["n10p", "none"] = "n10p"
    lidar_port: str = "/dev/ttyUSB0"
    camera: Literal["gemini_336l", "gemini_335", "d435i"] = "gemini_336l"
    camera_serial: str = ""
    nav_camera_serial: str = ""  # of a Gemini 335 on the base, if there is one
    arm: bool = True
    arm_plugin: str = ""
    camera_mount: Mount = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    thermal_mount: Mount = (0.0, 0.05, 0.0, 0.0, 0.0, 0.0)
    head_mount: Mount = (0.0, 0.27, 1.9, 0.0, 1.05, 1.5708)

    @property
    def slides(self) -> bool:
        """Whether the base can move sideways while it turns."""
        return not self.base.startswith(("ranger", "bunker"))

    @property
    def field_deg(self) -> tuple[float, float]:
        return _FIELDS[self.camera]


class ViewSettings(Settings):
    distance: float = Field(default=1.0, ge=0.3, le=2)
    elevation_deg: float = Field(default=40.0, ge=0, le=90)
    slant_deg: float = Field(default=0.0, ge=0, le=70)  # along the aisle, away from the base


class SurveySettings(Settings):
    """What counts as seeing a slot well. The defaults lie inside the weight model's range."""

    nearest: float = Field(default=0.7, gt=0)
    farthest: float = Field(default=1.27, gt=0)
    lowest_elevation_deg: float = Field(default=38.0, ge=0, le=90)
    plant_radius: float = Field(default=0.14, gt=0)
    plant_height: float = Field(default=0.2, gt=0)
    margin: float = Field(default=0.05, ge=0)  # along the aisle, for localisation error
    thermal_field_deg: tuple[float, float] = (60.0, 50.0)  # 180 where there is no imager


class ArmSettings(Settings):
    elbow: Literal["left", "right", "either"] = "either"
    folded: tuple[float, float, float, float, float] = (0.6, -0.25, 2.65, -0.9, 0.0)
    crop_height: float = Field(default=0.3, ge=0)
    clearance: float = Field(default=0.06, ge=0)
    settle_seconds: float = Field(default=0.5, ge=0)
    max_moves: int = Field(default=3, ge=1)
    tolerance: float = Field(default=0.003, gt=0)


class PatrolSettings(Settings):
    arrival_distance: float = Field(default=0.15, gt=0)
    arrival_angle_deg: float = Field(default=10.0, gt=0)
    least_map_match: float = Field(default=0.5, ge=0, le=1)
    low_battery: float = Field(default=0.2, ge=0, le=1)
    low_voltage: float = Field(default=23.5, ge=0)  # for a base that reports no charge
    patience: float = Field(default=30.0, ge=0)  # seconds for a silent part to come back
    resume_within: float = Field(default=120.0, ge=0)  # after a longer outage, it waits to be told


class RobotSettings(Settings):
    hardware: HardwareSettings = HardwareSettings()
    view: ViewSettings = ViewSettings()
    survey: SurveySettings = SurveySettings()
    arm: ArmSettings = ArmSettings()
    patrol: PatrolSettings = PatrolSettings()
