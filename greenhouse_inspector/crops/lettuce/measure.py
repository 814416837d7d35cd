"""From found plants to observations: every trait but the estimated ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, LoneCloud
from greenhouse_inspector.core.observation import Instance, Observation, numbered, observation_of
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.crops.lettuce.features import weight_features
from greenhouse_inspector.crops.lettuce.head import Head
from greenhouse_inspector.crops.lettuce.indices import colour_indices
from greenhouse_inspector.crops.lettuce.morphology import morphology, silhouette_widths
from greenhouse_inspector.crops.lettuce.paper import paper_traits
from greenhouse_inspector.crops.lettuce.plants import Plant, place_plants, refined
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.slots import map_correction, match_slots, unclaimed_slots
from greenhouse_inspector.crops.lettuce.traits import TRAITS
from greenhouse_inspector.crops.lettuce.tray import lift_from_tray
from greenhouse_inspector.vision.light import Lighting, lighting, lighting_of
from greenhouse_inspector.vision.thermal import Thermometer

NAME = "lettuce"
_OPTICAL = "camera_color_optical_frame"
_SHOWN_POINTS = 1500
_CLIPPED, _MOST_CLIPPED = 254, 0.25


@dataclass
class _Findings:
    flags: list[str]
    values: dict[str, float] = field(default_factory=dict)
    features: dict[str, float] = field(default_factory=dict)

    def add(self, measured: dict[str, float] | str, doubt: str) -> bool:
        """Take a group of values, or the flag given instead. One implausible value spoils all."""
        if isinstance(measured, dict) and all(
            TRAITS[name].admits(v) for name, v in measured.items()
        ):
            self.values |= measured
            return True
        self.flags.append(measured if isinstance(measured, str) else doubt)
        return False

    def add_head(self, head: Head, light: Lighting) -> None:
        if self.add(sizes := morphology(head), "implausible_size"):
            self.features = weight_features(head, sizes["diameter"], light.white)

    def fields(self) -> dict[str, Any]:
        traits = {
            name: Value(self.values[name], t.unit)
            for name, t in TRAITS.items()
            if name in self.values
        }
        return {
            "label": NAME,
            "traits": traits,
            "flags": tuple(dict.fromkeys(self.flags)),
            "features": self.features,
        }


def measure_capture(
    capture: Capture, found: list[Instance], settings: LettuceSettings, models: dict[str, str]
) -> list[Observation]:
    instances = refined(found, capture.color, settings)
    numbers = numbered(instances, capture.color.shape)
    plants = place_plants(capture, instances, numbers, settings)
    light, thermometer = lighting(capture.color, numbers), Thermometer(capture)
    pose = capture.info.pose.matrix() if capture.info.pose else np.eye(4)
    frame = capture.info.pose.frame if capture.info.pose else _OPTICAL
    sure = [apply(pose, point) for plant in plants if (point := plant.aim_point) is not None]
    pose = map_correction(sure, capture) @ pose
    positions = [None if plant.middle is None else apply(pose, plant.middle) for plant in plants]
    slots = match_slots(positions if capture.info.pose else [None] * len(plants), capture)

    observations: list[Observation] = []
    for plant, raw, position, slot in zip(plants, found, positions, slots, strict=True):
        findings = _measure(plant, capture, light)
        if settings.preset == "paper" and "cut_off" not in plant.flags:
            findings.values = {}
            findings.add(paper_traits(capture, raw), "implausible_size")
        celsius = thermometer.celsius(plant.instance)
        findings.add(
            celsius if isinstance(celsius, str) else {"leaf_temperature": celsius},
            "implausible_temperature",
        )
        if slot and capture.info.stop in (slot.name, None):
            findings.flags += capture.info.flags
        points = None
        if plant.head and plant.board:
            points = apply(
                pose @ np.linalg.inv(plant.board.from_camera), _sample(plant.head.points)
            )
        observations.append(
            observation_of(
                capture,
                NAME,
                len(observations),
                score=round(plant.instance.score, 4),
                slot=slot and slot.name,
                box=plant.instance.box,
                position=None if position is None else tuple(position.tolist()),
                frame=None if position is None else frame,
                models=models,
                instance=plant.instance,
                points=points,
                **findings.fields(),
            )
        )
    for slot, flag in unclaimed_slots(
        capture, pose, numbers, {s.name for s in slots if s}, settings.max_distance
    ):
        place = {"slot": slot.name, "position": tuple(slot.position.tolist()), "frame": frame}
        observations.append(
            observation_of(
                capture,
                NAME,
                len(observations),
                models=models,
                **place,
                **_Findings([flag]).fields(),
            )
        )
    return observations


def measure_cloud(cloud: LoneCloud) -> Observation:
    potted = lift_from_tray(cloud)
    if isinstance(potted, str):
        return observation_of(cloud, NAME, 0, **_Findings([*cloud.info.flags, potted]).fields())
    head, findings = potted.head, _Findings(list(cloud.info.flags))
    light = Lighting(None, "no_colour") if potted.white is None else lighting_of(potted.white)
    findings.add_head(head, light)
    if light.flag or head.colors is not None:
        findings.add(light.flag or colour_indices(np.asarray(head.colors)), "coloured_light")
    to_camera = np.linalg.inv(potted.from_camera)
    place = {"position": tuple(apply(to_camera, head.middle).tolist()), "frame": _OPTICAL}
    return observation_of(
        cloud, NAME, 0, points=apply(to_camera, _sample(head.points)), **place, **findings.fields()
    )


def _measure(plant: Plant, capture: Capture, light: Lighting) -> _Findings:
    findings, instance = _Findings(list(plant.flags)), plant.instance
    if "cut_off" in plant.flags:
        pass
    elif plant.head:
        findings.add_head(plant.head, light)
    elif plant.board and plant.middle is not None and capture.camera:
        findings.add(
            silhouette_widths(instance, capture.camera, plant.board, plant.middle),
            "implausible_size",
        )
    step = 1 + int((instance.mask.size / 20_000) ** 0.5)
    pixels = (
        capture.color[instance.window][::step, ::step]
        .reshape(-1, 3)
        .compress(instance.mask[::step, ::step].ravel(), axis=0)
    )
    # A clipped channel turns green to yellow, which would pass for a pale plant.
    clipped = np.maximum(np.maximum(pixels[:, 0], pixels[:, 1]), pixels[:, 2]) >= _CLIPPED
    glare = "overexposed" if np.count_nonzero(clipped) > _MOST_CLIPPED * len(pixels) else None
    findings.add(light.flag or glare or colour_indices(pixels), "coloured_light")
    return findings


def _sample(points: Array) -> Array:
    return points[:: len(points) // _SHOWN_POINTS + 1]
