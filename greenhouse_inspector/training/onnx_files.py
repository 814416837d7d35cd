"""A PyTorch graph as an ONNX file in half precision, checked against the original."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.vision.session import onnxruntime

_EXACT, _HALF_PRECISION = 0.0003, 0.03  # of the range of an output


class OnPictures(torch.nn.Module):
    """Bytes in and maps out, both with channels last, as the run-time code has them."""

    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, picture: torch.Tensor, *more: torch.Tensor) -> tuple[torch.Tensor, ...]:
        maps = self.network(picture.permute(0, 3, 1, 2).float(), *more)
        return tuple(part.permute(0, 2, 3, 1) for part in maps)


def traced(
    graph: torch.nn.Module,
    example: Mapping[str, Array],
    outputs: Sequence[str],
    free_axes: Sequence[int],
) -> onnx.ModelProto:
    ranks = {name: given.ndim for name, given in example.items()} | dict.fromkeys(outputs, 4)
    sizes = {n: {a: f"{n}_{a}" for a in free_axes if a < rank - 1} for n, rank in ranks.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph.eval(),
            tuple(map(torch.from_numpy, example.values())),
            file := io.BytesIO(),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes=sizes,
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def save_checked(
    model: onnx.ModelProto,
    graph: torch.nn.Module,
    trials: Sequence[Mapping[str, Array]],
    path: Path,
) -> None:
    """Nothing is written unless it answers each of `trials` as `graph` does."""
    exact, halved = model.SerializeToString(), _halved(model).SerializeToString()
    with torch.no_grad():
        answers = [graph(*map(torch.from_numpy, trial.values())) for trial in trials]
    for content, tolerance in ((exact, _EXACT), (halved, _HALF_PRECISION)):
        session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
        for trial, answer in zip(trials, answers, strict=True):
            for ours, theirs in zip(session.run(None, dict(trial)), answer, strict=True):
                error = np.abs(ours - theirs.numpy()).max()
                if not error <= tolerance * max(np.ptp(theirs.numpy()), 10):
                    raise InputError(f"the ONNX export differs from PyTorch by {error:.3g}")
    path.write_bytes(halved)


def _halved(original: onnx.ModelProto) -> onnx.ModelProto:
    """Store large kernels as float16. The runtime widens them once, as it loads."""
    (model := onnx.ModelProto()).CopyFrom(original)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) > 1000:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(
                    numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"
                )
            )
            model.graph.node.insert(
                0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )
    return model
