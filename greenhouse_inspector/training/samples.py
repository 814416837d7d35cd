"""Training crops, drawn from renders, real photos, and real plants pasted onto other ground."""

import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from scipy.ndimage import find_objects

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.training.examples import Example, Stored
from greenhouse_inspector.training.lighting import Rng, relit, repainted
from greenhouse_inspector.vision.yolo import PAD_GREY, fitting_scale

_SMALLEST_CUTOUT = 50
_FEW_PLANTS = 3

Choice = TypeVar("Choice")


class Sampler:
    def __init__(
        self, renders: Sequence[Stored], photos: Sequence[Stored], backgrounds: Sequence[Array]
    ) -> None:
        self._renders = renders
        self._photos = [photo.load() for photo in photos]
        self._backgrounds = backgrounds
        self._bare = [
            one.color for render in renders[:800] if not (one := render.load()).owners.any()
        ]
        self._close_ups = [photo for photo in self._photos if photo.owners.max() <= _FEW_PLANTS]
        beds = [photo for photo in self._photos if photo.owners.max() > _FEW_PLANTS]
        self._photo_pools = [pool for pool in (beds, self._close_ups) if pool]
        # Beds hold far more plants than close-ups, and would drown them in one pool.
        pools = (
            [cutout for photo in pool for cutout in _cutouts(photo)] for pool in self._photo_pools
        )
        self._cutout_pools = [pool for pool in pools if pool]
        self._clutter = [
            _emptied(photo) for photo in self._close_ups if np.mean(photo.owners > 0) < 0.05
        ]

    def draw(self, size: int, rng: Rng, close: bool = False) -> Example:
        """`close` asks for a few large plants, which are lost among many small ones in a batch."""
        kind = rng.random()
        if kind < (0.5 if close else 0.2) and self._photos:
            pool = self._photo_pools[-1 if close else rng.integers(len(self._photo_pools))]
            example = self._photo(_any(pool, rng), size, rng)
        elif kind < (0.7 if close else 0.42) and self._cutout_pools and self._bare:
            example = self._pasted(size, size * (0.5 if close else 0.25), rng)
        elif kind > 0.93 and (self._backgrounds or self._clutter):
            pools = [pool for pool in (self._backgrounds, self._clutter) if pool]
            example = self._ground(_any(pools, rng), size, rng)
        else:
            render = _any(self._renders, rng).load()
            scale = rng.uniform(0.75, 1.15)
            if close:
                largest = np.bincount(render.owners.ravel())[1:].max(initial=1) ** 0.5
                scale = float(np.clip(0.45 * size / largest, 1, 2.5))
            example = _crop(render, size, scale, rng.normal(0, 0.04), rng)
        return Example(relit(example.color, rng), example.owners)

    def mixed_pictures(self, count: int) -> list[Array]:
        """Each has beds and a close-up side by side, so that it stirs every part of a network."""
        rng = np.random.default_rng(0)
        return [
            np.hstack([self.draw(384, rng, close).color for close in (False, False, True)])
            for _ in range(count)
        ]

    def _photo(self, photo: Example, size: int, rng: Rng) -> Example:
        scale = fitting_scale(photo.color.shape) * rng.lognormal(0.05, 0.25)
        largest = np.bincount(photo.owners.ravel())[1:].max(initial=1) ** 0.5
        scale = min(scale, size / largest * rng.uniform(0.55, 0.9))  # the head must fit the crop
        turn = rng.integers(4) * math.pi / 2 * (rng.random() < 0.6) + rng.normal(0, 0.1) * (
            rng.random() < 0.5
        )
        color, owners = _crop(photo, size, scale, turn, rng)
        if rng.random() < 0.35:
            color = repainted(color, owners > 0, rng.random() < 0.65, rng)
        return Example(color, owners)

    def _ground(self, pictures: Sequence[Array], size: int, rng: Rng) -> Example:
        color = _any(pictures, rng)
        empty = Example(color, np.zeros(color.shape[:2], np.uint16))
        return _crop(empty, size, size / min(color.shape[:2]) * rng.uniform(1, 1.7), 0, rng)

    def _pasted(self, size: int, typical_width: float, rng: Rng) -> Example:
        grounds = [
            pool
            for pool in (self._bare, self._bare, self._bare, self._backgrounds, self._clutter)
            if pool
        ]
        color, owners = self._ground(_any(grounds, rng), size, rng)
        pool = _any(self._cutout_pools, rng)
        width = float(np.clip(rng.lognormal(math.log(typical_width), 0.45), 24, size * 0.8))
        step = width * (rng.uniform(0.72, 1.05) if rng.random() < 0.55 else rng.uniform(1.1, 2.6))
        red_share, shadow = rng.choice([0, 0.5, 1]), rng.normal(0, 0.06 * width, 2)
        centres = np.indices([math.ceil(size / step) + 1] * 2).reshape(2, -1).T.astype(float)
        centres[:, 0] += centres[:, 1] % 2 * rng.choice([0, 0.5])
        centres = (centres - rng.random(2) + rng.normal(0, 0.05, centres.shape)) * step
        for number, centre in enumerate(
            rng.permutation(centres)[: max(1, len(centres) * 9 // 10)], 1
        ):
            plant = _resized(_any(pool, rng), width * rng.lognormal(0, 0.1), rng)
            if (red := rng.random() < red_share) or rng.random() < 0.5:
                plant = Example(repainted(plant.color, plant.owners > 0, red, rng), plant.owners)
            _paste(Example(color, owners), plant, centre, shadow, number)
        return Example(color, owners)


def _any(choices: Sequence[Choice], rng: Rng) -> Choice:
    return choices[int(rng.integers(len(choices)))]


def _cutouts(photo: Example) -> list[Example]:
    cutouts = []
    for number, box in enumerate(find_objects(photo.owners), 1):
        if box and min(photo.owners[box].shape) >= _SMALLEST_CUTOUT:
            whole = all(
                span.start > 0 and span.stop < end
                for span, end in zip(box, photo.owners.shape, strict=True)
            )
            if whole:
                mask = np.uint8(255) * (photo.owners[box] == number)
                cutouts.append(
                    Example(photo.color[box].copy(), cv2.erode(mask, np.ones((3, 3), np.uint8)))
                )
    return cutouts


def _emptied(photo: Example) -> Array:
    """A real scene with its plants painted out."""
    color = cv2.resize(photo.color, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    plants = cv2.resize(np.uint8(photo.owners > 0), color.shape[1::-1])
    return np.asarray(
        cv2.inpaint(color, cv2.dilate(plants, np.ones((15, 15), np.uint8)), 3, cv2.INPAINT_TELEA)
    )


def _crop(example: Example, size: int, scale: float, turn: float, rng: Rng) -> Example:
    color = cv2.resize(
        example.color,
        None,
        fx=scale,
        fy=scale,
        interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR,
    )
    owners = cv2.resize(example.owners, color.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    extent = np.array(color.shape[1::-1])
    centre = extent / 2 + rng.uniform(-1, 1, 2) * (np.abs(extent - size) / 2 + 6)
    warp = cv2.getRotationMatrix2D(np.round(centre).tolist(), math.degrees(turn), 1)
    warp[:, 2] += size / 2 - np.round(centre)
    if rng.random() < 0.5:
        warp[0] = (0, 0, size) - warp[0]
    return Example(
        cv2.warpAffine(color, warp, (size, size), borderValue=(PAD_GREY,) * 3),
        cv2.warpAffine(owners, warp, (size, size), flags=cv2.INTER_NEAREST),
    )


def _resized(cutout: Example, width: float, rng: Rng) -> Example:
    size = np.maximum(np.array(cutout.owners.shape[::-1]) * width / max(cutout.owners.shape), 4)
    turns = int(rng.integers(4))
    parts = (
        cv2.resize(part, size.astype(int).tolist(), interpolation=cv2.INTER_AREA) for part in cutout
    )
    return Example(*(np.rot90(part, turns).copy() for part in parts))


def _paste(onto: Example, plant: Example, centre: Array, shadow: Array, number: int) -> None:
    reach = round(0.7 * max(plant.owners.shape))
    low = np.maximum(centre - reach, 0).astype(int)
    high = np.minimum(centre + reach, len(onto.owners)).astype(int)
    if (high - low < 2).any():
        return
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    corner = np.round(centre - low - np.array(plant.owners.shape[::-1]) / 2)

    def placed(layer: Array, at: Array) -> Array:
        return np.asarray(
            cv2.warpAffine(layer, np.c_[np.eye(2), at], (high - low).tolist()), np.float32
        )

    cover = placed(plant.owners, corner)[..., None] / 255
    shade = cv2.blur(placed(plant.owners, corner + shadow), (reach // 5 + 1,) * 2)[..., None] / 255
    onto.color[window] = (
        onto.color[window] * (1 - 0.35 * shade) * (1 - cover) + placed(plant.color, corner) * cover
    )
    onto.owners[window][cover[..., 0] > 0.5] = number
