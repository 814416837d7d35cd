"""Settings of the arm and the patrol. Each is also a ROS parameter of its node."""

from typing import Literal

from pydantic import Field

from greenhouse_inspector.core.settings import Settings


class ViewSettings(Settings):
    distance: float = Field(default=1.0, ge=0.3, le=2)
    elevation_deg: float = Field(default=40.0, ge=0, le=90)
    slant_deg: float = Field(default=0.0, ge=0, le=70)  # along the aisle, away from the base


class ArmSettings(Settings):
    elbow: Literal["left", "right", "either"] = "either"
    folded: tuple[float, float, float, float, float] = (0.6, -0.25, 2.7, -0.9, 0.0)
    crop_height: float = Field(default=0.3, ge=0)
    clearance: float = Field(default=0.06, ge=0)
    settle_seconds: float = Field(default=0.5, ge=0)
    max_moves: int = Field(default=3, ge=1)
    tolerance: float = Field(default=0.003, gt=0)


class PatrolSettings(Settings):
    arrival_distance: float = Field(default=0.15, gt=0)
    arrival_angle_deg: float = Field(default=10.0, gt=0)
