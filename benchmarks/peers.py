"""The networks that the other crops are timed against. They need the `train` extra.

Their weights are random, which changes nothing in the time that a network takes.
"""

import os
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import ModelCard, write_card
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.architectures import ARCHITECTURES
from greenhouse_inspector.training.jobs import export


def available() -> bool:
    if not (found := all(map(find_spec, ("torch", "timm", "ultralytics")))):
        print("The peers are left out; 'make peers' installs them.", file=sys.stderr)
    return found


def untrained(
    crop: str, recipe: Recipe, architecture: str, classes: tuple[str, ...], folder: Path
) -> Path:
    chosen = ARCHITECTURES[recipe.task][architecture]
    network = chosen.build(
        len(classes), **dict.fromkeys(chosen.options.keys() & {"pretrained"}, False)
    )
    (folder := folder / architecture).mkdir()
    export(network.eval(), recipe, np.zeros((64, 64, 3), np.uint8), folder)
    card = ModelCard(
        name=crop,
        crop=crop,
        architecture=architecture,
        task=recipe.task,
        classes=classes,
        input_pixels=recipe.pixels,
        licence="",
        command="",
    )
    write_card(folder, card)
    return folder


def yolov8n(classes: int) -> Callable[[Array, tuple[int, ...]], Any]:
    """Ultralytics' `predict`, at a given input size. It finds nothing, which is its best case."""
    import torch

    from greenhouse_inspector.training.offline import tasks

    from ultralytics import YOLO  # isort: skip

    model = YOLO("yolov8n.yaml")
    model.model = tasks.DetectionModel("yolov8n.yaml", nc=classes, verbose=False).eval()

    def predict(color: Array, size: tuple[int, ...]) -> Any:
        torch.set_num_threads(len(os.sched_getaffinity(0)))  # left alone, it keeps a core idle
        return model.predict(color, imgsz=list(size), conf=0.4, verbose=False)

    return predict
