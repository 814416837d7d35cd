"""The networks that `--arch` names. Listing them needs no PyTorch."""

from importlib import import_module
from typing import Any, NamedTuple

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.recipe import Task
from greenhouse_inspector.core.settings import unknown_name


class Architecture(NamedTuple):
    module: str
    network: str
    options: dict[str, Any]

    def build(self, classes: int, **more: Any) -> Any:
        module = import_module(f"greenhouse_inspector.training.nets.{self.module}")
        return getattr(module, self.network)(classes, **self.options | more)


_PRETRAINED = {"pretrained": True}
ARCHITECTURES: dict[Task, dict[str, Architecture]] = {
    "boxes": {
        "lite": Architecture("lite_detector", "LiteDetector", _PRETRAINED),
        "yolov8n": Architecture("yolo", "Yolo", {"description": "yolov8n.yaml"}),
        "yolov9t": Architecture("yolo", "Yolo", {"description": "yolov9t.yaml"}),
        "yolov9-swin": Architecture("yolo", "Yolo9Swin", _PRETRAINED),
        "apnet": Architecture("apnet", "ApNet", {}),
    },
    "regions": {
        "lite": Architecture("lite_segmenter", "LiteSegmenter", _PRETRAINED),
        "fcn-stdc1": Architecture("stdc", "Fcn", {"version": 1}),
        "fcn-stdc2": Architecture("stdc", "Fcn", {"version": 2}),
        "ppliteseg-stdc1": Architecture("stdc", "PpLiteSeg", {"version": 1}),
        "ppliteseg-stdc2": Architecture("stdc", "PpLiteSeg", {"version": 2}),
        "edge-transformer": Architecture(
            "edge_transformer", "EdgeTransformer", _PRETRAINED | {"edges": True}
        ),
        "plain-transformer": Architecture(
            "edge_transformer", "EdgeTransformer", _PRETRAINED | {"edges": False}
        ),
        "unet": Architecture("edge_transformer", "UNet", _PRETRAINED),
    },
}


def task_of(name: str, tasks: list[Task]) -> Task:
    """The first of a crop's `tasks` that has an architecture of this name."""
    for task in tasks:
        if name in ARCHITECTURES[task]:
            return task
    known = [name for task in tasks for name in ARCHITECTURES[task]]
    raise InputError(unknown_name("architecture", name, list(dict.fromkeys(known))))
