"""Sentences as unit vectors, from a small pretrained model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.vision.session import onnxruntime

TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"
_BATCH = 64
_MOST_TOKENS = 128


class SentenceEncoder:
    """`model` is a folder, or a name at huggingface.co, with tokenizer.json and onnx/model.onnx."""

    def __init__(self, model: str = TEXT_MODEL) -> None:
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        with blaming(f"the text model {model}", Exception):
            vocabulary, weights = (
                str(Path(model, name)) if Path(model).is_dir() else hf_hub_download(model, name)
                for name in ("tokenizer.json", "onnx/model.onnx")
            )
            self._tokenizer = Tokenizer.from_file(vocabulary)
            self._session = onnxruntime.InferenceSession(
                weights, providers=["CPUExecutionProvider"]
            )
        self._tokenizer.enable_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def __call__(self, sentences: Sequence[str]) -> Array:
        batches = range(0, len(sentences), _BATCH)
        return np.vstack([self._encode(sentences[start : start + _BATCH]) for start in batches])

    def _encode(self, sentences: Sequence[str]) -> Array:
        encoded = self._tokenizer.encode_batch(list(sentences))
        ids = np.array([one.ids for one in encoded], np.int64)
        used = np.array([one.attention_mask for one in encoded], np.int64)
        offered = {"input_ids": ids, "attention_mask": used, "token_type_ids": 0 * ids}
        feed = {given.name: offered[given.name] for given in self._session.get_inputs()}
        sums = (self._session.run(None, feed)[0] * used[..., None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)
