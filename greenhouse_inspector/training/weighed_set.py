"""A folder of weighed plants: a `measured` sheet, and a cloud or capture named for each row."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.console import Console

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame, LoneCloud
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import find_inputs, read_frames
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.crops.lettuce.settings import LettuceSettings
from greenhouse_inspector.crops.lettuce.tray import Potted, lift_from_tray
from greenhouse_inspector.crops.lettuce.weight import ESTIMATED
from greenhouse_inspector.sim.mesh import Mesh
from greenhouse_inspector.training import weight_views
from greenhouse_inspector.training.staged_views import surface
from greenhouse_inspector.training.weighings import Weighing, read_weighings
from greenhouse_inspector.training.weight_fit import Evidence

_FEWEST_PLANTS = 25
_RENDERED_PLANTS = 200


@dataclass(frozen=True)
class WeighedSet:
    weighings: list[Weighing]
    observations: list[Observation]
    meshes: dict[int, Mesh]  # of the plants that are clouds seen from above
    unusable: list[str]

    def measured(self, trait: str) -> Array:
        return np.array([weighing.measured.get(trait, np.nan) for weighing in self.weighings])

    def observed(self, trait: str) -> Array:
        return np.array(
            [
                one.traits[trait].value if trait in one.traits else np.nan
                for one in self.observations
            ]
        )

    def evidence(self, staged: bool) -> Evidence:
        """`staged` adds slanting and crowded views, which takes a minute or two."""
        traits = tuple(name for name in ESTIMATED if np.isfinite(self.measured(name)).all())
        truth = np.column_stack([self.measured(name) for name in traits])
        originals = [weight_views.View(i, one.features) for i, one in enumerate(self.observations)]
        varieties = [weighing.variety.casefold() for weighing in self.weighings]
        if not (staged and self.meshes):
            return Evidence(traits, truth, originals, varieties=varieties)
        rendered = weight_views.rendered_plants(_RENDERED_PLANTS, seed=0)
        with Console(stderr=True).status("Rendering the plants from other views"):
            return Evidence(
                traits,
                truth,
                originals,
                list(weight_views.staged_views(self.meshes, seed=0, alone=6, packed=8)),
                list(weight_views.from_above(rendered, seed=1)),
                list(weight_views.staged_views(rendered, seed=2, alone=6, packed=2)),
                varieties,
            )


def read_weighed_set(sheet: Path) -> WeighedSet:
    files = {
        (path.name if path.is_dir() else path.stem).casefold(): path
        for path in find_inputs([sheet.parent])
    }
    measurer, found = Measurer(LettuceSettings()), WeighedSet([], [], {}, [])
    for weighing in read_weighings(sheet):
        try:
            if weighing.plant.casefold() not in files:
                raise InputError(
                    f"{sheet}, line {weighing.line}: no cloud or capture is named {weighing.plant}"
                )
            frame = next(read_frames(files[weighing.plant.casefold()]))
            plant = _subject(frame, measurer.measure(frame))
        except InputError as error:
            found.unusable.append(str(error))
            continue
        if (
            isinstance(frame, LoneCloud)
            and isinstance(potted := lift_from_tray(frame), Potted)
            and potted.white is not None
        ):
            found.meshes[len(found.weighings)] = surface(potted.head, potted.white)
        found.weighings.append(weighing)
        found.observations.append(plant)
    if len(found.weighings) < _FEWEST_PLANTS:
        cause = f" ({found.unusable[0]})" if found.unusable else ""
        raise InputError(
            f"{sheet}: {len(found.weighings)} plants can be used, and "
            f"{_FEWEST_PLANTS} are needed{cause}"
        )
    return found


def _subject(frame: Frame, observations: list[Observation]) -> Observation:
    """In a capture, the weighed plant is the aimed one, or else the one nearest the middle."""
    if isinstance(frame, Capture):
        middle = np.array(frame.color.shape[1::-1])
        seen = [
            (np.abs(np.add(one.box[:2], one.box[2:]) - middle).sum(), one)
            for one in observations
            if one.box
        ]
        observations = [
            one
            for _, one in sorted(seen, key=lambda pair: pair[0])
            if frame.info.stop in (None, one.slot)
        ]
    if not observations or not observations[0].features:
        flags = ", ".join(observations[0].flags) if observations else "no plant found"
        raise InputError(f"{frame.source}: not measured ({flags})")
    return observations[0]
