"""APNet: YOLOv8n with an ATA block for each C2f, and a dynamic head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from greenhouse_inspector.training.nets.blocks import conv, resized
from greenhouse_inspector.training.nets.yolo import YoloBody, YoloHead
from greenhouse_inspector.training.offline import block

_HEAD_WIDTH = 64


class PartialConv(nn.Module):
    """Looks around in a quarter of the channels, and passes the rest through."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self._parts = [channels // 4, channels - channels // 4]
        self.conv = nn.Conv2d(channels // 4, channels // 4, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        seen, passed = x.split(self._parts, 1)
        return torch.cat([self.conv(seen), passed], 1)


class GroupedAttention(nn.Module):
    """Groups of channels become a batch. A 1x1 and a 3x3 branch each weigh the other's pixels."""

    def __init__(self, channels: int, group_width: int = 16) -> None:
        super().__init__()
        self._width = group_width = min(group_width, channels)
        self.strips = nn.Conv2d(group_width, group_width, 1)
        self.local = nn.Conv2d(group_width, group_width, 3, padding=1)
        self.norm = nn.GroupNorm(group_width, group_width)

    def forward(self, x: Tensor) -> Tensor:
        groups = x.reshape(-1, self._width, *x.shape[2:])
        rows, columns = (self.strips(groups.mean(axis, keepdim=True)).sigmoid() for axis in (3, 2))
        wide, near = self.norm(groups * rows * columns), self.local(groups)
        weight = sum(
            (one.mean((2, 3), keepdim=True).softmax(1) * other).sum(1, keepdim=True)
            for one, other in ((wide, near), (near, wide))
        )
        return (groups * torch.sigmoid(weight)).reshape(x.shape)


class ApNeck(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = channels * max(channels // 16, 2)  # parameters go where they cost few operations
        self.layers = nn.Sequential(
            PartialConv(channels),
            conv(channels, hidden, 1),
            nn.Conv2d(hidden, channels, 1, bias=False),
            GroupedAttention(channels),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class Ata(nn.Module):
    """Half of the channels go through ApNecks, and the output of each is kept."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self._half = outputs // 2
        self.enter = conv(inputs, outputs, 1)
        self.necks = nn.ModuleList(ApNeck(self._half) for _ in range(depth))
        self.leave = conv((2 + depth) * self._half, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.enter(x).split(self._half, 1))
        for neck in self.necks:
            parts.append(neck(parts[-1]))
        return self.leave(torch.cat(parts, 1))


class DeformableConv(nn.Module):
    """A 3x3 kernel whose taps are moved and weighed. Built on sampling, which ONNX has."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(9 * channels, channels, 1, bias=False)
        self.norm = nn.GroupNorm(16, channels)
        taps = torch.cartesian_prod(*[torch.arange(-1.0, 2)] * 2).flip(1)
        self.register_buffer("taps", taps[:, :, None, None], persistent=False)

    def forward(self, x: Tensor, offsets: Tensor, weights: Tensor) -> Tensor:
        """Offsets are x and y for each tap, in pixels of `x`. The output has their size."""
        batch, _, rows, columns = weights.shape
        ys, xs = ((torch.arange(n, device=x.device) * 2 + 1) / n - 1 for n in (rows, columns))
        steps = offsets.float().reshape(batch, 9, 2, rows, columns) + self.taps
        across = xs + steps[:, :, 0] * 2 / x.shape[3]
        down = ys[:, None] + steps[:, :, 1] * 2 / x.shape[2]
        grid = torch.stack([across, down], -1).reshape(batch, -1, columns, 2)
        sampled = functional.grid_sample(x.float().contiguous(), grid, align_corners=False)
        weighed = sampled * weights.reshape(batch, 1, -1, columns)
        return self.norm(self.mix(weighed.reshape(batch, self.mix.in_channels, rows, columns)))


class DynamicRelu(nn.Module):
    """Task attention: the greater of two lines, which the whole map chooses for each channel."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self._channels = channels
        self.choose = nn.Sequential(
            nn.Conv2d(channels, channels // 4, 1),
            nn.ReLU(),
            nn.Conv2d(channels // 4, 4 * channels, 1),
            nn.Hardsigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        a, b, c, d = (self.choose(x.mean((2, 3), keepdim=True)) - 0.5).split(self._channels, 1)
        return torch.maximum(x * (1 + 2 * a) + b, x * 2 * c + d)


class DyHeadBlock(nn.Module):
    """Each level gathers from itself and its neighbours: by place, by scale, and then by task."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.aim = nn.Conv2d(channels, 27, 3, padding=1)
        nn.init.zeros_(self.aim.weight)
        self.gather = nn.ModuleList(DeformableConv(channels) for _ in ("finer", "same", "coarser"))
        self.scale = nn.Sequential(nn.Conv2d(channels, 1, 1), nn.ReLU(), nn.Hardsigmoid())
        self.task = DynamicRelu(channels)

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        outputs = []
        for index, x in enumerate(levels):
            aim, parts = self.aim(x), []
            for source, gather in enumerate(self.gather, index - 1):
                if 0 <= source < len(levels):
                    here = resized(aim, levels[source]) if source > index else aim
                    part = gather(levels[source], here[:, :18], here[:, 18:].sigmoid())
                    part = resized(part, x) if source > index else part
                    parts.append(part * self.scale(part.mean((2, 3), keepdim=True)))
            outputs.append(self.task(sum(parts) / len(parts)))
        return outputs


class ApNet(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.body = YoloBody("yolov8n.yaml")
        for index, layer in enumerate(self.body.layers):
            if isinstance(layer, block.C2f):
                widths = layer.cv1.conv.in_channels, layer.cv2.conv.out_channels
                self.body.layers[index] = Ata(*widths, depth=len(layer.m))
        self.match = nn.ModuleList(conv(width, _HEAD_WIDTH, 1) for width in self.body.widths)
        self.dynamic = nn.Sequential(DyHeadBlock(_HEAD_WIDTH), DyHeadBlock(_HEAD_WIDTH))
        self.head = YoloHead(classes, [_HEAD_WIDTH] * 3)

    def forward(self, picture: Tensor) -> list[Tensor]:
        levels = [match(x) for match, x in zip(self.match, self.body(picture), strict=True)]
        return self.head(self.dynamic(levels))  # type: ignore[no-any-return]
