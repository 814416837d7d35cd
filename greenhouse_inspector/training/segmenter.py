"""The segmenter's training loop. It checkpoints, and resumes where it stopped."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import Progress
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from greenhouse_inspector.training.network import SegmentationLoss, as_batch, build_network
from greenhouse_inspector.training.samples import Sampler

# Crop size, batch, and whether it is of close-ups. Small crops are cheap; large ones teach context.
_SHAPES = [(256, 14, False), (256, 14, False), (416, 5, False), (256, 14, False), (448, 5, True)]
_PEAK_RATE = 3e-3
_SAVE_SECONDS = 120


class _Optimiser:
    """Muon on the convolutions, which learns from scratch in fewer steps, and AdamW on the rest."""

    def __init__(self, network: Any) -> None:
        trained = [p for p in network.parameters() if p.requires_grad]
        self._kernels = [p for p in trained if p.ndim == 4 and min(p.shape[:2]) >= 16]
        # Muon takes matrices. These views share their memory with the channels-last kernels.
        self._matrices = [p.detach().permute(0, 2, 3, 1).view(len(p), -1) for p in self._kernels]
        others = [p for p in trained if all(p is not kernel for kernel in self._kernels)]
        self.parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, weight_decay=0),
        ]

    def step(self, rate: float) -> None:
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            grad = kernel.grad
            matrix.grad = None if grad is None else grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def train(sampler: Sampler, steps: int, checkpoint: Path) -> Any:
    """Return the running average of the network after `steps` batches."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    half = (
        torch.cuda.is_bf16_supported()
        if device.type == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    torch.manual_seed(0)
    network = build_network().to(device, memory_format=torch.channels_last).train()
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    optimiser, loss_of = _Optimiser(network), SegmentationLoss(network)
    stateful = [network, average, *optimiser.parts]
    done = 0
    if checkpoint.is_file():
        done, states = torch.load(checkpoint, map_location=device, weights_only=True)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)
    saved_at = time.monotonic()
    with Progress() as progress:
        for step in progress.track(range(done, steps), description="Training"):
            rng = np.random.default_rng(step)
            size, count, close = _SHAPES[step % len(_SHAPES)]
            batch = as_batch([sampler.draw(size, rng, close) for _ in range(count)], device)
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                output = network(batch["img"])
            losses = loss_of(output, batch)
            network.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step(_PEAK_RATE * min((step + 1) / 60, 1, 0.01 + 1.6 * (1 - step / steps)))
            average.update_parameters(network)
            if time.monotonic() - saved_at > _SAVE_SECONDS or step + 1 == steps:
                partial = checkpoint.with_suffix(".part")
                torch.save((step + 1, [part.state_dict() for part in stateful]), partial)
                partial.replace(checkpoint)
                saved_at = time.monotonic()
                shown = ", ".join(f"{loss:.2f}" for loss in losses.tolist())
                progress.console.print(f"step {step + 1}: box, class, DFL and mask loss {shown}")
    return average.module.to("cpu", memory_format=torch.contiguous_format).eval()
