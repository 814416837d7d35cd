"""The canopy crop: a mask of the foliage and, with depth, each tree's size and spray volume."""

from typing import Any

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.crop import Crop, Run, picture_in
from greenhouse_inspector.core.observation import Instance, Observation, observation_of
from greenhouse_inspector.core.pose import apply
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.core.traits import WORD, Trait, by_name, valued
from greenhouse_inspector.crops.canopy import sight
from greenhouse_inspector.crops.canopy.settings import SIZES, CanopySettings, size_class
from greenhouse_inspector.crops.canopy.sweep import Sweep
from greenhouse_inspector.crops.canopy.trees import Side, Tree
from greenhouse_inspector.vision.regions import RegionFinder
from greenhouse_inspector.vision.yolo import trimmed

_FOLIAGE = ("canopy", *SIZES)


class Canopy(Crop):
    name = "canopy"
    traits = by_name(
        Trait("height", "m", (0.3, 12), "from the ground to the highest leaves"),
        Trait("width", "m", (0.2, 12), "extent of the leaves along the row"),
        Trait(
            "volume",
            "m3",
            (0, 500),
            "the side that was seen, in 20 cm cells, mirrored about the row's line",
        ),
        Trait("density", "1", (0, 1), "share of the crown's convex outline that foliage fills"),
        Trait(
            "size_class",
            WORD,
            (0, 0),
            "by height plus width: small under 3.5 m, medium to 5 m, large above",
        ),
        Trait("spray_volume", "m3", (0, 1), "volume times the rate that is set for its class"),
        Trait(
            "cover", "1", (0, 1), "share of the picture that is foliage, where there is no depth"
        ),
    )
    recipes = (
        Recipe(
            task="regions",
            pixels=288 * 512,
            classes=("canopy", "fruit"),
            understood=_FOLIAGE,
            upright=True,
            steps=3000,
        ),
    )
    Settings = CanopySettings

    def __init__(self, settings: CanopySettings | None = None) -> None:
        super().__init__(settings)
        self._finder = RegionFinder(self.settings.model, self.name, self.settings.threads)
        self._models = self.versions(self._finder.card)

    def observe(self, frame: Frame) -> list[Observation]:
        capture = picture_in(frame, self.name)
        turns = capture.info.quarter_turns
        logits = self._finder(np.ascontiguousarray(np.rot90(capture.color, turns)))
        logits = np.ascontiguousarray(np.rot90(logits, -turns))
        trees = "no_depth" if capture.depth is None else self._trees(capture, logits)
        found = (
            self._unmeasured(logits, capture.color.shape, trees)
            if isinstance(trees, str)
            else trees
        )
        return [
            observation_of(capture, self.name, index, label="canopy", **one)
            for index, one in enumerate(found)
        ]

    def marks(self, color: Array, task: Task) -> list[Instance]:
        return self._regions(self._finder(color), color.shape)

    def run(self) -> Run:
        return Sweep(self._describe, self.settings.max_distance)

    def facts(self) -> dict[str, str]:
        return {"provider": self._finder.session.provider}

    def _regions(self, logits: Array, shape: tuple[int, ...]) -> list[Instance]:
        regions = []
        for name in (name for name in _FOLIAGE if name in self._finder.card.classes):
            lead = self._finder.lead(logits, [name], shape)
            ahead = lead[::4, ::4][lead[::4, ::4] > 0]
            sure = float(np.mean(1 / (1 + np.exp(-ahead)))) if ahead.size else 0.5
            regions.append(trimmed(name, sure, 0, 0, lead > 0))
        return list(filter(None, regions))

    def _unmeasured(self, logits: Array, shape: tuple[int, ...], why: str) -> list[dict[str, Any]]:
        found = []
        for region in self._regions(logits, shape):
            guess = region.label if region.label in SIZES else None
            cover = np.count_nonzero(region.mask) / (shape[0] * shape[1])
            found.append(
                {
                    "score": region.score,
                    "box": region.box,
                    "instance": region,
                    "traits": valued(self.traits, {"cover": cover, "size_class": guess})[0],
                    "flags": (why, *["class_from_appearance"] * bool(guess)),
                    "models": self._models,
                }
            )
        return found

    def _trees(self, capture: Capture, logits: Array) -> list[dict[str, Any]] | str:
        """Or the flag that says why none can be measured."""
        mask = self._finder.lead(logits, _FOLIAGE, capture.color.shape) > 0
        step, points, sound = sight.sampled(capture)
        leafy = mask[step // 2 :: step, step // 2 :: step]
        others, given = points[sound & ~leafy.ravel()], capture.info.pose
        if np.count_nonzero(sound & leafy.ravel()) < 0.02 * np.count_nonzero(leafy) - 50:
            return "no_depth"
        if (pose := given.matrix() if given else sight.levelled_by_ground(others)) is None:
            return "no_ground"
        if capture.info.benches and not sight.row_faced(capture):
            return "not_facing_a_row"
        ground = sight.ground_level(apply(pose, others[::7]), pose)
        cells = np.flatnonzero(sound & leafy.ravel() & (points[:, 2] < 20))
        foliage = apply(pose, points[cells])
        side = Side([sight.sight_of(capture, pose, foliage, ground)], self.settings.max_distance)
        in_row = apply(side.from_world, foliage)
        near, found = side.holds(in_row), []
        for tree in side.trees():
            own = near & (in_row[:, 0] >= tree.start) & (in_row[:, 0] < tree.end)
            fields: dict[str, Any] = {"points": foliage[own], "features": {"ground": ground}}
            density = None
            if "missing" not in tree.flags and (shown := _shown(mask, leafy.shape, cells, own)):
                pixels, outline = np.count_nonzero(shown.mask), _hull_area(shown.mask)
                fields["features"] |= {"pixels": pixels, "outline": outline}
                fields, density = fields | {"box": shown.box, "instance": shown}, pixels / outline
            fields |= self._describe(tree, density) | {
                "frame": given.frame if given else "camera_color_optical_frame"
            }
            if not given:
                fields["position"] = tuple(apply(np.linalg.inv(pose), tree.position).tolist())
            found.append(fields)
        return found

    def _describe(self, tree: Tree, density: float | None) -> dict[str, Any]:
        values: dict[str, Any] = dict(tree.sizes)
        if "volume" in values:
            size = "" if "hedge" in tree.flags else size_class(values["height"], values["width"])
            spray = self.settings.spray_volume(size, values["volume"])
            values |= {
                "density": density and min(density, 1),
                "size_class": size or None,
                "spray_volume": spray,
            }
        traits, implausible = valued(self.traits, values)
        return {
            "slot": tree.slot,
            "position": tuple(tree.position.tolist()),
            "traits": {} if implausible else traits,
            "flags": (*tree.flags, *implausible),
            "models": self._models,
        }


def _shown(mask: Array, grid: tuple[int, ...], cells: Array, own: Array) -> Instance | None:
    """The foliage at a tree's cells of the grid, and beside them where depth says nothing."""
    ours, theirs = np.zeros((2, *grid), np.uint8)
    ours.flat[cells[own]], theirs.flat[cells[~own]] = 1, 1
    reach = cv2.dilate(ours, np.ones((5, 5), np.uint8)) & ~theirs
    spread = cv2.resize(reach, mask.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return trimmed("canopy", 1.0, 0, 0, mask & spread.view(bool))


def _hull_area(mask: Array) -> float:
    outlines, _ = cv2.findContours(np.uint8(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return max(float(cv2.contourArea(cv2.convexHull(np.vstack(outlines)))), 1)
