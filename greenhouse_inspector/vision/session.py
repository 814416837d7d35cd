"""ONNX Runtime sessions on the fastest provider that really works."""

import os
from pathlib import Path

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.model_card import ModelCard, read_weights

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime as onnxruntime  # others take it from here, with telemetry off

FULL_WEIGHTS = "model.onnx"
CPU_WEIGHTS = "model-int8.onnx"
_GPU_PROVIDERS = ("TensorrtExecutionProvider", "CUDAExecutionProvider")
_CPU = "CPUExecutionProvider"


class Session:
    """TensorRT, then CUDA, then the CPU. `threads` 0 means every core."""

    def __init__(
        self, folder: Path, card: ModelCard, threads: int = 0, quantised: bool = True
    ) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # Spinning between pictures would take the cores that the other nodes need.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        gpus = [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
        small = quantised and not gpus and CPU_WEIGHTS in card.sha256
        weights = read_weights(folder, card, CPU_WEIGHTS if small else FULL_WEIGHTS)
        cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "greenhouse"
        tensorrt = {
            "trt_fp16_enable": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(cache / card.version),
        }
        providers = [
            (name, tensorrt if name == _GPU_PROVIDERS[0] else {}) for name in [*gpus, _CPU]
        ]
        self._session = onnxruntime.InferenceSession(weights, options, providers=providers)
        self._inputs = self._session.get_inputs()

    @property
    def fixed_side(self) -> int | None:
        """For a network that takes squares of one size only."""
        rows = self._inputs[0].shape[1]
        return rows if isinstance(rows, int) else None

    @property
    def provider(self) -> str:
        """The one in use: a provider whose libraries fail to load is dropped silently."""
        return str(self._session.get_providers()[0]).removesuffix("ExecutionProvider")

    def run(self, *tensors: Array) -> list[Array]:
        feed = {given.name: tensor for given, tensor in zip(self._inputs, tensors, strict=True)}
        return list(self._session.run(None, feed))
