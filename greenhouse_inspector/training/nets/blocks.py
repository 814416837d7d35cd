"""Layers and pretrained backbones that several networks use."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

MOBILENET = "mobilenetv4_conv_small.e2400_r224_in1k"


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def resized(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, like.shape[2:], mode="bilinear")


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0)


class Pretrained(nn.Module):
    """Learns more slowly than the new layers around it, and its `stem` does not learn."""

    stem: nn.Module
    rate_share = 0.2

    def train(self, mode: bool = True) -> "Pretrained":
        super().train(mode)
        self.stem.requires_grad_(False).eval()
        return self


def take_bgr_bytes(first: Any, settings: dict[str, Any]) -> Tensor:
    """Fold ImageNet's scaling into a first convolution. Returns what its output is too high by."""
    mean, deviation = (torch.tensor(settings[name])[:, None, None] for name in ("mean", "std"))
    kernel = first.weight.data / deviation
    first.weight.data = kernel.flip(1) / 255
    return (kernel * mean).sum((1, 2, 3))


class MobileNet(Pretrained):
    """MobileNetV4-small: only convolutions and ReLU, which CPUs run fast and INT8 keeps."""

    channels = (32, 32, 64, 96, 128)  # at strides 2 to 32

    def __init__(self, pretrained: bool, stages: int = 4) -> None:
        super().__init__()
        whole: Any = timm.create_model(MOBILENET, pretrained=pretrained)
        whole.bn1.running_mean += take_bgr_bytes(whole.conv_stem, whole.pretrained_cfg)
        self.stem = nn.Sequential(whole.conv_stem, whole.bn1)
        self.stages = nn.ModuleList(whole.blocks[:stages])

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = [self.stem(x)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels
