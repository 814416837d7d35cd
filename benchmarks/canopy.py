"""The canopy's speed, against the paper's networks at 512 px."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks import peers
from benchmarks.measuring import Row, frames_a_second, photos
from benchmarks.orchard import SEEDS, captures
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.crops.canopy.crop import Canopy
from greenhouse_inspector.crops.canopy.settings import CanopySettings

_PAPERS = ("fcn-stdc1", "fcn-stdc2", "ppliteseg-stdc1", "ppliteseg-stdc2")


def run() -> Iterator[Row]:
    crop, vines = Canopy(), photos("vine-canopy/images/val")[:10]
    large = [cv2.resize(color, (720, 1280)) for color in vines]

    def masker(crop: Canopy) -> Callable[[Array], object]:
        return lambda color: crop.observe(Capture(color))

    rivals = {}
    with TemporaryDirectory() as folder:
        recipe = replace(Canopy.recipes[0], pixels=512 * 512)
        for name in _PAPERS if peers.available() else ():
            model = peers.untrained("canopy", recipe, name, recipe.classes, Path(folder))
            rivals[name] = masker(Canopy(CanopySettings(model=model)))
    for name in rivals or _PAPERS[:1]:
        yield frames_a_second(
            f"288x512 to mask, against {name}", vines, masker(crop), rivals.get(name)
        )
    yield frames_a_second(
        "720x1280 to mask, against fcn-stdc1", large, masker(crop), rivals.get(_PAPERS[0])
    )
    shots = [shot for shot, _ in zip(captures(SEEDS[0]), range(6), strict=False)]
    yield frames_a_second("1280x720 with depth to trees", shots, crop.observe, None)
