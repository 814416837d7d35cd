"""The default detector: a pretrained MobileNet under a thin feature pyramid."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from greenhouse_inspector.training.nets.blocks import MobileNet, conv, doubled
from greenhouse_inspector.vision.yolo import BINS

_RARE = 0.004  # the share of cells that hold something, to start from


class LiteDetector(nn.Module):
    """Like every detector here, it returns box sides and class logits at strides 8, 16 and 32."""

    def __init__(self, classes: int, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = MobileNet(pretrained)
        fine, middle, coarse = self.backbone.channels[2:]
        self.context = conv(3 * coarse, 96, 1)
        self.down_middle = nn.Sequential(conv(96 + middle, 64, 1), conv(64, 64))
        self.down_fine = nn.Sequential(conv(64 + fine, 48, 1), conv(48, 48))
        self.shrink = nn.ModuleList([conv(48, 32, stride=2), conv(64, 64, stride=2)])
        self.up = nn.ModuleList([conv(32 + 64, 64), conv(64 + 96, 96)])
        self.heads = nn.ModuleList(_Head(width, classes) for width in (48, 64, 96))

    def forward(self, picture: Tensor) -> list[Tensor]:
        fine, middle, coarse = self.backbone(picture)[2:]
        near = functional.max_pool2d(coarse, 5, 1, 2)
        coarse = self.context(torch.cat([coarse, near, functional.max_pool2d(near, 5, 1, 2)], 1))
        middle = self.down_middle(torch.cat([doubled(coarse), middle], 1))
        levels = [self.down_fine(torch.cat([doubled(middle), fine], 1))]
        for shrink, join, beside in zip(self.shrink, self.up, (middle, coarse), strict=True):
            levels.append(join(torch.cat([shrink(levels[-1]), beside], 1)))
        return [part for head, x in zip(self.heads, levels, strict=True) for part in head(x)]


class _Head(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        logits = nn.Conv2d(width, classes, 1)
        nn.init.constant_(logits.bias, math.log(_RARE / classes))
        self.sides = nn.Sequential(conv(width, 48), nn.Conv2d(48, 4 * BINS, 1))
        self.logits = nn.Sequential(conv(width, width), logits)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return self.sides(x), self.logits(x)
