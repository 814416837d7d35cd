"""From the trained lettuce segmenter to a model folder: half precision, and INT8 for CPUs."""

import copy
import logging
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.training.network import build_network
from greenhouse_inspector.training.onnx_files import save_checked, traced
from greenhouse_inspector.vision.session import CPU_WEIGHTS, FULL_WEIGHTS
from greenhouse_inspector.vision.yolo import STRIDES

_INPUT = "picture"
_OUTPUTS = [f"{part}_{s}" for s in STRIDES for part in ("sides", "logits", "coefficients")] + [
    "prototypes"
]


class RawHeads(torch.nn.Module):  # type: ignore[misc]
    """The graph that `vision.yolo` expects."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.model = copy.deepcopy(network).float().eval().fuse(verbose=False).model
        for block in self.model:
            if hasattr(block, "forward_split"):
                block.forward = block.forward_split  # one Split, in place of slices by shape
        # Folding BGR to RGB and the division by 255 into the first kernel saves two passes.
        self.model[0].conv.weight.data = self.model[0].conv.weight.data.flip(1) / 255

    def forward(self, picture: torch.Tensor) -> tuple[torch.Tensor, ...]:
        outputs: list[torch.Tensor] = []
        x: Any = picture.float().permute(0, 3, 1, 2)
        for layer in self.model[:-1]:
            x = layer(x if layer.f == -1 else [outputs[source] for source in layer.f])
            outputs.append(x)
        head = self.model[-1]
        levels = [outputs[source] for source in head.f]
        maps = [
            branch[i](level)
            for i, level in enumerate(levels)
            for branch in (head.cv2, head.cv3, head.cv4)
        ]
        return tuple(part.permute(0, 2, 3, 1) for part in (*maps, head.proto(levels[0])))


def export(network: Any, pictures: Sequence[Array], folder: Path) -> None:
    """`pictures` set the ranges for INT8, and the first checks ONNX against PyTorch."""
    raw = RawHeads(network).eval()
    example = {_INPUT: pictures[0][None]}
    model = traced(raw, example, _OUTPUTS, [1, 2])
    save_checked(model, raw, [example], folder / FULL_WEIGHTS)
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, plain := Path(scratch) / "plain.onnx")
        _quantise(plain, pictures, folder / CPU_WEIGHTS)


def network_from_onnx(folder: Path) -> Any:
    """The exported weights back in Ultralytics' network, for comparing with it."""
    network = build_network().eval().fuse(verbose=False)
    stored = onnx.load(folder / FULL_WEIGHTS).graph.initializer
    weights = {
        t.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(t)).float() for t in stored
    }
    weights["model.0.conv.weight"] = weights["model.0.conv.weight"].flip(1) * 255
    network.load_state_dict(network.state_dict() | weights)
    return network


class _Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Sequence[Array]) -> None:
        self._feeds = ({_INPUT: picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def _quantise(plain: Path, pictures: Sequence[Array], target: Path) -> None:
    logging.getLogger().setLevel(logging.ERROR)
    # The heads' last layers are cheap, and their logits would be clipped and coarsened.
    heads = [
        node.name
        for node in onnx.load(plain).graph.node
        if re.search(r"/cv[234]\.\d\.2/", node.name)
    ]
    quantization.quantize_static(
        plain,
        target,
        _Calibration(pictures),
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # full-range weights overflow on x86 processors without VNNI
        nodes_to_exclude=heads,
        extra_options={"CalibMovingAverage": True},
    )
