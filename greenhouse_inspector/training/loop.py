"""The training loop of every network. It checkpoints, and resumes where it stopped."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.training.nets.blocks import Pretrained

Batch = dict[str, Tensor]
_PEAK_RATE = 3e-3
_SAVE_SECONDS = 120
_SHORT_RUN = 1000


@dataclass(frozen=True)
class Lessons:
    """`inputs` names the entries of a batch that the network is called with."""

    batch: Callable[[int, np.random.Generator], Batch]
    losses: Callable[[Any, Batch], dict[str, Tensor]]
    inputs: tuple[str, ...] = ("pictures",)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_half(device: torch.device) -> bool:
    on_gpu = device.type == "cuda"
    return bool(torch.cuda.is_bf16_supported() if on_gpu else torch.cpu._is_avx512_bf16_supported())


def as_pictures(colors: list[Any]) -> Tensor:
    return torch.from_numpy(np.stack(colors)).permute(0, 3, 1, 2).float()


def fit(network: nn.Module, lessons: Lessons, steps: int, checkpoint: Path) -> nn.Module:
    """Return the running average of the network after `steps` batches."""
    device = best_device()
    on_gpu = device.type == "cuda"
    half = has_half(device)
    network.to(device, memory_format=torch.channels_last).train()
    decay = min(1 - 10 / max(steps, 10), 0.997)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    if not on_gpu:
        _spare_slow_kernels(network)
    optimiser = _Optimiser(network)
    stateful = [network, average, *optimiser.parts]
    done = 0
    if checkpoint.is_file():
        done, states = torch.load(checkpoint, map_location=device, weights_only=True)
        for part, state in zip(stateful, states, strict=True):
            part.load_state_dict(state)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    batches = torch.utils.data.DataLoader(
        range(done, steps),
        batch_size=None,
        collate_fn=lambda step: lessons.batch(step, np.random.default_rng(step)),
        num_workers=min(os.cpu_count() or 1, 8) if on_gpu else 0,
        multiprocessing_context="fork" if on_gpu else None,
    )
    saved_at, history = time.monotonic(), []
    with Progress(console=Console(stderr=True)) as progress:
        progress.console.print(f"Training on the {'GPU' if on_gpu else 'CPU'}, from step {done}")
        for step, batch in enumerate(
            progress.track(batches, description="Training") if done < steps else (), done + 1
        ):
            batch = {name: part.to(device) for name, part in batch.items()}
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                output = network(*(batch[name] for name in lessons.inputs))
            losses = lessons.losses(output, batch)
            history.append([loss.item() for loss in losses.values()])
            if not np.isfinite(history[-1]).all():
                raise InputError(f"training diverged at step {step}; the checkpoint is kept")
            network.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            nn.utils.clip_grad_norm_(network.parameters(), 10)
            optimiser.step(_PEAK_RATE * min(step / 60, 1, 0.01 + 1.6 * (1 - step / steps)))
            average.update_parameters(network)
            if time.monotonic() - saved_at > _SAVE_SECONDS or step == steps:
                partial = checkpoint.with_suffix(".part")
                torch.save((step, [part.state_dict() for part in stateful]), partial)
                partial.replace(checkpoint)
                means = zip(losses, np.mean(history, axis=0), strict=True)
                shown = ", ".join(f"{name} {mean:.3f}" for name, mean in means)
                progress.console.print(f"step {step}: {shown}")
                saved_at, history = time.monotonic(), []
    if steps < _SHORT_RUN:
        _renew_statistics(average.module, lessons, device)
    return average.module.to("cpu", memory_format=torch.contiguous_format).eval()


def _renew_statistics(network: nn.Module, lessons: Lessons, device: torch.device) -> None:
    """While weights still change fast, the running means of batch norms trail far behind them."""
    for layer in network.train().modules():
        if isinstance(layer, nn.BatchNorm2d) and layer.training:
            layer.reset_running_stats()
            layer.momentum = None
    with torch.no_grad():
        for step in range(6):
            batch = lessons.batch(step, np.random.default_rng(step))
            network(*(batch[name].to(device) for name in lessons.inputs))


class _Optimiser:
    """Muon on new convolutions, which it teaches in fewer steps, and AdamW on the rest."""

    def __init__(self, network: nn.Module) -> None:
        parts = [part for part in network.modules() if isinstance(part, Pretrained)]
        old = {id(p) for part in parts for p in part.parameters()}
        trained = [p for p in network.parameters() if p.requires_grad]
        new = [p for p in trained if id(p) not in old]
        self._kernels = [p for p in new if p.ndim == 4 and min(p.shape[:2]) >= 16]
        # Muon takes matrices. These views share their memory with the channels-last kernels.
        self._matrices = [p.detach().permute(0, 2, 3, 1).view(len(p), -1) for p in self._kernels]
        groups = [
            {"params": [p for p in new if all(p is not kernel for kernel in self._kernels)]},
            {"params": [p for p in trained if id(p) in old]},
        ]
        self._shares = 1, min((part.rate_share for part in parts), default=1)
        self.parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(groups, weight_decay=0, foreach=True),
        ]

    def step(self, rate: float) -> None:
        for matrix, kernel in zip(self._matrices, self._kernels, strict=True):
            grad = kernel.grad
            matrix.grad = None if grad is None else grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for part in self.parts:
            for group, share in zip(part.param_groups, self._shares, strict=False):
                group["lr"] = rate * share
            part.step()


class _SinglePrecisionConv(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(x.float()).to(x.dtype)


def _spare_slow_kernels(network: nn.Module) -> None:
    """On a CPU, bfloat16 gradients of wide or strided depthwise kernels take ten times as long."""
    for layer in network.modules():
        if (
            type(layer) is nn.Conv2d
            and layer.groups > 1
            and layer.kernel_size[0] * layer.stride[0] > 3
        ):
            layer.__class__ = _SinglePrecisionConv
