"""The lettuce segmenter's labels and its average precision."""

from collections.abc import Callable, Sequence
from typing import Any

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.picture_scores import thing_scores
from greenhouse_inspector.training.sets.labelled import Labelled
from greenhouse_inspector.vision.yolo import INPUT_PIXELS

LETTUCE = Recipe(task="boxes", pixels=INPUT_PIXELS, classes=("lettuce",), understood=("lettuce",))


def average_precision(
    pictures: Sequence[Labelled], find: Callable[[Array], Sequence[Instance]]
) -> dict[str, Any]:
    """Of masks at the pictures' full size, or of boxes where any label is only a box."""
    masks = all(shape.rings for picture in pictures for shape in picture.shapes)
    rows = thing_scores(pictures, LETTUCE.classes, lambda color, _: find(color), 0, masks).rows
    row = rows[0] if rows else {"labelled": 0, "map50": None, "map50_95": None}
    counts = {"pictures": len(pictures), "plants": row["labelled"]}
    return (
        counts
        | {"scored": "masks" if masks else "boxes"}
        | {n: row[n] for n in ("map50", "map50_95")}
    )
