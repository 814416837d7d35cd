"""Moves the network's coarse outline onto the leaves' real edge."""

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.vision.yolo import trimmed

# Excess green and excess red, for BGR chromaticities.
_INDICES = np.array([[-1, 2, -1], [0, -1, 1.4]], np.float32)
_LEAST_CONTRAST = 0.12


def grown(instance: Instance, growth: float, shape: tuple[int, ...]) -> tuple[Instance, int]:
    """The mask widened all round by `growth` of its longer side, and that margin in pixels."""
    x0, y0, x1, y1 = instance.box
    margin = max(2, round(growth * max(x1 - x0, y1 - y0)))
    top, left = min(margin, y0), min(margin, x0)
    bottom, right = min(margin, shape[0] - y1), min(margin, shape[1] - x1)
    outside = cv2.copyMakeBorder(
        np.uint8(~instance.mask), top, bottom, left, right, cv2.BORDER_CONSTANT, value=(1,)
    )
    mask = cv2.distanceTransform(outside, cv2.DIST_L2, 3) <= margin
    return Instance(
        instance.label, instance.score, (x0 - left, y0 - top, x1 + right, y1 + bottom), mask
    ), margin


def refine(instance: Instance, color: Array, claimed: Array, growth: float) -> Instance:
    """Keep the foliage in the grown mask. `claimed` marks every plant's unrefined pixels."""
    wide, margin = grown(instance, growth, color.shape)
    own = np.zeros_like(wide.mask)
    top, left = instance.box[1] - wide.box[1], instance.box[0] - wide.box[0]
    own[top : top + instance.mask.shape[0], left : left + instance.mask.shape[1]] = instance.mask
    others = (claimed[wide.window] > 0) & ~own
    core = cv2.distanceTransform(own.view(np.uint8), cv2.DIST_L2, 3) > margin
    foliage = _foliage(color[wide.window], core if core.any() else own, ~(wide.mask | others))
    if foliage is None:
        return instance
    if others.any():
        # Foliage that no mask took goes to the nearer plant.
        to_own, to_other = (
            cv2.distanceTransform(np.uint8(~m), cv2.DIST_L2, 3) for m in (own, others)
        )
        foliage &= to_own < to_other
    # Specks of algae or a tag beside the plant do not touch it.
    count, pieces = cv2.connectedComponents((core | (foliage & wide.mask)).view(np.uint8))
    attached = np.bincount(pieces[own], minlength=count) > 0
    attached[0] = False
    mask = attached.take(pieces)
    if 2 * np.count_nonzero(mask) < np.count_nonzero(own):
        return instance
    return trimmed(instance.label, instance.score, *wide.box[:2], mask) or instance


def _foliage(patch: Array, leaf: Array, around: Array) -> Array | None:
    """Pixels nearer the leaves than the ground in excess green, or for a red plant excess red.

    Both are measured against the plant's own ground, so the light's colour cancels and a shadow
    on white board stays board. None means that the two are too alike to tell apart.
    """
    if np.count_nonzero(around) < 8:
        return None
    sample = patch[around][:: np.count_nonzero(around) // 200 + 1].astype(np.float32)
    ground = np.median(sample, axis=0) + 1
    # The offset keeps the noise of near-black pixels from looking like colour.
    weights = np.vstack([_INDICES, np.ones(3)]) / ground
    mixed = cv2.transform(patch.astype(np.float32), np.c_[weights, weights @ (0.04 * ground)])
    green, red, total = cv2.split(mixed)
    indices = [green / total, red / total - _INDICES[1].sum() / 3]
    contrasts = [cv2.mean(index, leaf.view(np.uint8))[0] for index in indices]
    best = int(np.argmax(contrasts))
    if contrasts[best] < _LEAST_CONTRAST:
        return None
    return np.asarray(indices[best] > 0.3 * contrasts[best])
