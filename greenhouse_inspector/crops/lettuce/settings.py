"""Settings of the lettuce pipeline."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import Field

from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings
from greenhouse_inspector.core.workspace import Workspace

SHIPPED_WEIGHT_MODEL = resource("models/lettuce-weight")


class LettuceSettings(Settings):
    preset: Literal["default", "paper"] = "default"
    segmenter: Path = resource("models/lettuce-seg")
    weight_model: Path = SHIPPED_WEIGHT_MODEL
    min_score: float = Field(default=0.4, gt=0, lt=1)
    mask_growth: float = Field(default=0.05, ge=0, le=0.25)
    cluster_radius: float = Field(default=0.02, ge=0.005, le=0.1)
    cluster_min_points: int = Field(default=10, ge=1)
    max_depth_noise: float = Field(default=0.008, gt=0)
    max_distance: float = Field(default=1.7, gt=0)
    threads: int = Field(default=0, ge=0)

    def calibrated_in(self, workspace: Workspace | None) -> "LettuceSettings":
        """With the workspace's newest calibration, unless another weight model was asked for."""
        folder = (
            workspace.calibration()
            if workspace and self.weight_model == SHIPPED_WEIGHT_MODEL
            else None
        )
        return self.model_copy(update={"weight_model": folder}) if folder else self

    @property
    def version(self) -> str:
        """Part of a record's key, so that other settings add a revision instead of colliding."""
        deciding = self.model_dump_json(exclude={"segmenter", "weight_model", "threads"})
        return hashlib.sha256(deciding.encode()).hexdigest()[:6]
