"""A crop's marks against people's labels: COCO's measures for things, and IoU for regions."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import cv2
import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn.metrics import multilabel_confusion_matrix

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.training.sets.labelled import Labelled, Shape

LOWEST_SCORE = 0.02
ALL = "all"
_BOUNDARY_TOLERANCE = 0.0075  # of the picture's diagonal

Find = Callable[[Array, Labelled], Sequence[Instance]]


class Scores(NamedTuple):
    rows: list[dict[str, Any]]  # one for each class, and then for all if there are several
    faults: Array  # for each picture, how badly it went


def thing_scores(
    pictures: Sequence[Labelled],
    classes: Sequence[str],
    find: Find,
    min_score: float,
    masks: bool = False,
) -> Scores:
    """`find` goes down to LOWEST_SCORE. Precision and recall are of what reaches `min_score`."""
    images, truth, found = [], [], []
    for number, picture in enumerate(pictures):
        color = read_picture(picture.picture)
        images.append({"id": number, "height": color.shape[0], "width": color.shape[1]})
        for thing in (thing for thing in picture.things() if thing.label in classes):
            marked = _outline(thing.mask(color.shape)) if masks else _box(_in_pixels(thing, color))
            truth.append(
                marked | _of(number, classes.index(thing.label)) | {"iscrowd": int(thing.crowd)}
            )
        for one in (one for one in find(color, picture) if one.label in classes):
            marked = _outline(_whole(one, color.shape)) if masks else _box(one.box)
            found.append(marked | _of(number, classes.index(one.label)) | {"score": one.score})
    with redirect_stdout(io.StringIO()):
        judge = COCOeval(
            *(_dataset(images, some, len(classes)) for some in (truth, found)),
            "segm" if masks else "bbox",
        )
        judge.params.areaRng, judge.params.areaRngLbl, judge.params.maxDets = (
            [[0, 1e10]],
            [ALL],
            [300],
        )
        judge.evaluate()
        judge.accumulate()
    counts = np.zeros((len(classes), len(images), 3))  # right, claimed, labelled
    for one in filter(None, judge.evalImgs):
        claimed = (np.array(one["dtScores"]) >= min_score) & ~one["dtIgnore"][0].astype(bool)
        right = claimed & (one["dtMatches"][0] > 0)
        counts[one["category_id"], one["image_id"]] = (
            right.sum(),
            claimed.sum(),
            np.sum(one["gtIgnore"] == 0),
        )
    rows = []
    for index, (right, claimed, labelled) in enumerate(counts.sum(axis=1)):
        precision = judge.eval["precision"][:, :, index, 0, 0]
        if labelled:
            rows.append(
                {
                    "class": classes[index],
                    "labelled": int(labelled),
                    "precision": right / max(claimed, 1),
                    "recall": right / labelled,
                    "map50": precision[0].mean(),
                    "map50_95": precision.mean(),
                }
            )
    return Scores(_with_mean(rows), counts.sum(axis=0) @ (-2, 1, 1))


def region_scores(pictures: Sequence[Labelled], classes: Sequence[str], find: Find) -> Scores:
    """Pixels are pooled over the pictures. The boundary F-score is the mean of the pictures'."""
    tables, boundaries = [], []
    for picture in pictures:
        color = read_picture(picture.picture)
        truth, found = picture.regions(classes, color.shape), np.zeros(color.shape[:2], np.uint8)
        for one in (one for one in find(color, picture) if one.label in classes):
            found[one.window][one.mask] = classes.index(one.label) + 1
        numbers = range(1, len(classes) + 1)
        pairs = np.bincount(truth.ravel().astype(int) * 256 + found.ravel())
        seen = np.flatnonzero(pairs)
        tables.append(
            multilabel_confusion_matrix(
                *np.divmod(seen, 256), sample_weight=pairs[seen], labels=numbers
            )
        )
        boundaries.append([boundary_f(truth == number, found == number) for number in numbers])
    rows = []
    for name, ((_, extra), (missed, right)), edges in zip(
        classes, np.sum(tables, axis=0), np.transpose(boundaries), strict=True
    ):
        if right + missed:
            rows.append(
                {
                    "class": name,
                    "iou": right / (right + extra + missed),
                    "precision": right / max(right + extra, 1),
                    "recall": right / (right + missed),
                    "boundary_f": np.nanmean(edges),
                }
            )
    _, extra, missed, right = np.sum(tables, axis=1).reshape(-1, 4).T
    return Scores(_with_mean(rows), (extra + missed) / np.maximum(right + extra + missed, 1))


def boundary_f(truth: Array, found: Array) -> float:
    """NaN where neither has any boundary."""
    edges = [mask & (cv2.erode(np.uint8(mask), None) == 0) for mask in (truth, found)]
    if not all(edge.any() for edge in edges):
        return 0.0 if any(edge.any() for edge in edges) else np.nan
    tolerance = _BOUNDARY_TOLERANCE * np.hypot(*truth.shape)
    precision, recall = (
        np.mean(cv2.distanceTransform(np.uint8(~other), cv2.DIST_L2, 5)[edge] <= tolerance)
        for other, edge in (edges, edges[::-1])
    )
    return float(2 * precision * recall / max(precision + recall, 1e-9))


def draw_case(
    picture: Labelled, classes: Sequence[str], find: Find, min_score: float, regions: bool
) -> Array:
    """People's labels in white, and the model's marks in magenta."""
    color = read_picture(picture.picture)
    found = [one for one in find(color, picture) if one.label in classes and one.score >= min_score]
    thickness = max(len(color) // 400, 1)
    labelled = [(s.label, _in_pixels(s, color), s) for s in picture.things() if s.label in classes]
    for ink, marks in (
        ((255, 255, 255), labelled),
        ((255, 0, 255), [(o.label, o.box, o) for o in found]),
    ):
        for label, box, mark in marks:
            x0, y0, x1, y1 = map(round, box)
            if regions:
                mask = (
                    mark.mask(color.shape) if isinstance(mark, Shape) else _whole(mark, color.shape)
                )
                outlines, _ = cv2.findContours(
                    np.uint8(mask), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
                )
                cv2.drawContours(color, outlines, -1, ink, thickness)
            else:
                cv2.rectangle(color, (x0, y0), (x1, y1), ink, thickness)
                base = y0 + 12 * thickness if isinstance(mark, Shape) else y1 - 3
                cv2.putText(
                    color,
                    label * (len(classes) > 1),
                    (x0 + 2, base),
                    0,
                    0.4 * thickness,
                    ink,
                    thickness,
                )
    return color


def _with_mean(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(rows) > 1:
        means = {name: np.mean([row[name] for row in rows]) for name in list(rows[0])[1:]}
        total = {"labelled": sum(row["labelled"] for row in rows)} if "labelled" in means else {}
        rows = [*rows, {"class": ALL} | means | total]
    return [
        {n: round(float(v), 3) if isinstance(v, float) else v for n, v in row.items()}
        for row in rows
    ]


def _in_pixels(thing: Shape, color: Array) -> list[float]:
    return list((np.clip(thing.box, 0, 1) * np.tile(color.shape[1::-1], 2)).tolist())


def _whole(instance: Instance, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape[:2], bool)
    mask[instance.window] = instance.mask
    return mask


def _of(image: int, category: int) -> dict[str, int]:
    return {"image_id": image, "category_id": category, "iscrowd": 0}


def _box(box: Sequence[float]) -> dict[str, Any]:
    x0, y0, x1, y1 = box
    return {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0)}


def _outline(mask: Array) -> dict[str, Any]:
    runs = coco_mask.encode(np.asfortranarray(mask).view(np.uint8))
    return {"segmentation": runs, "area": float(coco_mask.area(runs))}


def _dataset(images: list[dict[str, int]], things: list[dict[str, Any]], classes: int) -> COCO:
    dataset = COCO()
    dataset.dataset = {
        "images": images,
        "annotations": [thing | {"id": i} for i, thing in enumerate(things, 1)],
        "categories": [{"id": number} for number in range(classes)],
    }
    dataset.createIndex()
    return dataset
