"""The STDC backbone, and the two decoders that the canopy paper puts on it."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from greenhouse_inspector.training.nets.blocks import conv, resized

BLOCKS = {1: (2, 2, 2), 2: (4, 5, 3)}
_WIDTHS = (256, 512, 1024)
_DECODER_WIDTHS = {1: (128, 64, 32), 2: (128, 96, 64)}  # narrower as the maps grow


class DenseConcatenation(nn.Module):
    """Four ever narrower convolutions in a row, each seeing further. All four are the output."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        widths = [outputs // 2, outputs // 4, outputs // 8, outputs // 8]
        self.first = conv(inputs, widths[0], 1)
        self.rest = nn.ModuleList(conv(a, b) for a, b in pairwise(widths))
        halves = stride > 1
        self.shrink = conv(widths[0], widths[0], 3, 2, widths[0]) if halves else nn.Identity()
        self.skip = nn.AvgPool2d(3, 2, 1) if halves else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        x = self.first(x)
        parts, x = [self.skip(x)], self.shrink(x)
        for layer in self.rest:
            parts.append(x := layer(x))
        return torch.cat(parts, 1)


class Stdc(nn.Module):
    def __init__(self, version: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(3, 32, stride=2), conv(32, 64, stride=2))
        self.stages = nn.ModuleList(
            nn.Sequential(
                DenseConcatenation(before, width, 2),
                *(DenseConcatenation(width, width) for _ in range(blocks - 1)),
            )
            for (before, width), blocks in zip(
                pairwise((64, *_WIDTHS)), BLOCKS[version], strict=True
            )
        )

    def forward(self, x: Tensor) -> list[Tensor]:
        """At strides 8, 16 and 32."""
        x, levels = self.stem(x), []
        for stage in self.stages:
            levels.append(x := stage(x))
        return levels


class Fcn(nn.Module):
    """Scores from the deepest map, enlarged and corrected by those of the two before it."""

    def __init__(self, classes: int, version: int) -> None:
        super().__init__()
        self.backbone = Stdc(version)
        self.head = nn.Sequential(conv(_WIDTHS[-1], 256), nn.Conv2d(256, classes + 1, 1))
        self.skips = nn.ModuleList(nn.Conv2d(width, classes + 1, 1) for width in _WIDTHS[1::-1])

    def forward(self, picture: Tensor) -> list[Tensor]:
        *finer, deepest = self.backbone(picture)
        scores = self.head(deepest)
        for skip, level in zip(self.skips, finer[::-1], strict=True):
            scores = resized(scores, level) + skip(level)
        return [scores]


class PyramidPooling(nn.Module):
    """Context from 1, 4 and 16 cells of the whole picture, added and not concatenated."""

    def __init__(self, inputs: int, outputs: int, bins: Sequence[int] = (1, 2, 4)) -> None:
        super().__init__()
        self._bins = bins
        self.branches = nn.ModuleList(conv(inputs, outputs, 1) for _ in bins)
        self.blend = conv(outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        # Adaptive pooling cannot be exported for pictures of any size, and this can.
        grid = functional.interpolate(x, (16, 16), mode="bilinear")
        pooled = [
            resized(branch(functional.avg_pool2d(grid, 16 // bins)), x)
            for bins, branch in zip(self._bins, self.branches, strict=True)
        ]
        return self.blend(sum(pooled))


class AttentionFusion(nn.Module):
    """Each pixel weighs the deep map against the shallow one, from their means and maxima."""

    def __init__(self, shallow: int, deep: int, outputs: int) -> None:
        super().__init__()
        self.match = conv(shallow, deep)
        self.weigh = nn.Sequential(conv(4, 2), nn.Conv2d(2, 1, 3, padding=1), nn.Sigmoid())
        self.blend = conv(deep, outputs)

    def forward(self, shallow: Tensor, deep: Tensor) -> Tensor:
        shallow = self.match(shallow)
        deep = resized(deep, shallow)
        summaries = [
            f(x, 1, keepdim=True) for x in (shallow, deep) for f in (torch.mean, torch.amax)
        ]
        weight = self.weigh(torch.cat(summaries, 1))
        return self.blend(deep * weight + shallow * (1 - weight))


class PpLiteSeg(nn.Module):
    def __init__(self, classes: int, version: int) -> None:
        super().__init__()
        widths = _DECODER_WIDTHS[version]
        self.backbone = Stdc(version)
        self.context = PyramidPooling(_WIDTHS[-1], widths[0])
        self.decoder = nn.ModuleList(
            AttentionFusion(shallow, deep, outputs)
            for shallow, (deep, outputs) in zip(
                _WIDTHS[::-1], pairwise((widths[0], *widths)), strict=True
            )
        )
        self.head = nn.Sequential(
            conv(widths[-1], widths[-1]), nn.Conv2d(widths[-1], classes + 1, 1)
        )

    def forward(self, picture: Tensor) -> list[Tensor]:
        levels = self.backbone(picture)[::-1]
        x = self.context(levels[0])
        for fusion, level in zip(self.decoder, levels, strict=True):
            x = fusion(level, x)
        return [self.head(x)]
