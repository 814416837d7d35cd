"""YOLOv8n and YOLOv9t as Ultralytics has them, and YOLOv9's neck and head on a Swin Transformer."""

from collections.abc import Sequence
from typing import Any

import timm
import torch
from torch import Tensor, nn

from greenhouse_inspector.training.nets.blocks import Pretrained, doubled, take_bgr_bytes
from greenhouse_inspector.training.offline import block, head, tasks
from greenhouse_inspector.vision.yolo import STRIDES

SWIN = "swin_tiny_patch4_window7_224.ms_in1k"


class YoloHead(nn.Module):
    """YOLOv8's decoupled head, without the decoding."""

    def __init__(self, classes: int, widths: Sequence[int]) -> None:
        super().__init__()
        head.Detect.legacy = True  # plain convolutions, as in versions 8 and 9
        stock = head.Detect(classes, ch=tuple(widths))
        stock.stride = torch.tensor(STRIDES)
        stock.bias_init()
        self.sides, self.logits = stock.cv2, stock.cv3

    def forward(self, levels: Sequence[Tensor]) -> list[Tensor]:
        branches = zip(self.sides, self.logits, levels, strict=True)
        return [part for sides, logits, x in branches for part in (sides(x), logits(x))]


class YoloBody(nn.Module):
    """The backbone and neck of one of Ultralytics' descriptions, untrained."""

    def __init__(self, description: str) -> None:
        super().__init__()
        *layers, stock_head = tasks.DetectionModel(description, nc=1, verbose=False).model
        self.layers = nn.ModuleList(layers)
        self.widths = [branch[0].conv.in_channels for branch in stock_head.cv2]
        self._sources, self._outputs = [layer.f for layer in layers], stock_head.f
        for layer in self.modules():
            if hasattr(layer, "forward_split"):
                layer.forward = layer.forward_split  # one Split, in place of slices by shape

    def forward(self, picture: Tensor) -> list[Tensor]:
        done = [picture / 255]
        for layer, source in zip(self.layers, self._sources, strict=True):
            given = done[-1] if source == -1 else [done[s if s < 0 else s + 1] for s in source]
            done.append(layer(given))
        return [done[index + 1] for index in self._outputs]


class Yolo(nn.Module):
    def __init__(self, classes: int, description: str) -> None:
        super().__init__()
        self.body = YoloBody(description)
        self.head = YoloHead(classes, self.body.widths)

    def forward(self, picture: Tensor) -> list[Tensor]:
        return self.head(self.body(picture))  # type: ignore[no-any-return]


class _Swin(Pretrained):
    channels = (192, 384, 768)
    rate_share = 0.03

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        whole: Any = timm.create_model(SWIN, pretrained=pretrained, strict_img_size=False)
        first = whole.patch_embed.proj
        first.bias.data -= take_bgr_bytes(first, whole.pretrained_cfg)
        self.stem = nn.Sequential(whole.patch_embed, whole.layers[0])
        self.stages = nn.ModuleList(whole.layers[1:])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in self.channels)

    def forward(self, x: Tensor) -> list[Tensor]:
        x, levels = self.stem(x), []
        for stage, norm in zip(self.stages, self.norms, strict=True):
            levels.append(norm(x := stage(x)).permute(0, 3, 1, 2))
        return levels


class Yolo9Swin(nn.Module):
    fixed_size = True  # its windows' masks are built for one size as it is exported

    def __init__(self, classes: int, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = _Swin(pretrained)
        fine, middle, coarse = self.backbone.channels
        gelan = block.RepNCSPELAN4
        self.pool = block.SPPELAN(coarse, 128, 64)
        self.down = nn.ModuleList(
            [gelan(128 + middle, 96, 96, 48, 3), gelan(96 + fine, 64, 64, 32, 3)]
        )
        self.shrink = nn.ModuleList([block.AConv(64, 48), block.AConv(96, 64)])
        self.up = nn.ModuleList([gelan(48 + 96, 96, 96, 48, 3), gelan(64 + 128, 128, 128, 64, 3)])
        self.head = YoloHead(classes, (64, 96, 128))

    def forward(self, picture: Tensor) -> list[Tensor]:
        fine, middle, coarse = self.backbone(picture)
        coarse = self.pool(coarse)
        middle = self.down[0](torch.cat([doubled(coarse), middle], 1))
        levels = [self.down[1](torch.cat([doubled(middle), fine], 1))]
        for shrink, join, beside in zip(self.shrink, self.up, (middle, coarse), strict=True):
            levels.append(join(torch.cat([shrink(levels[-1]), beside], 1)))
        return self.head(levels)  # type: ignore[no-any-return]
