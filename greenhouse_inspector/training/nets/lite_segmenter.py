"""The default segmenter: a pretrained MobileNet, and a thin decoder up to half the input's size."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from greenhouse_inspector.training.nets.blocks import MobileNet, conv, doubled


class Decoder(nn.Module):
    """`channels` are the encoder's, finest first, and `widths` its own at the same strides."""

    def __init__(self, channels: Sequence[int], widths: Sequence[int], classes: int) -> None:
        super().__init__()
        self.sides = nn.ModuleList(conv(c, w, 1) for c, w in zip(channels, widths, strict=True))
        self.steps = nn.ModuleList(conv(coarse, fine) for fine, coarse in pairwise(widths))
        self.head = nn.Sequential(conv(widths[0], widths[0]), nn.Conv2d(widths[0], classes + 1, 1))

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        x = self.sides[-1](levels[-1])
        for index in reversed(range(len(self.steps))):
            x = doubled(self.steps[index](x)) + self.sides[index](levels[index])
        return self.head(x)


class LiteSegmenter(nn.Module):
    """Like every segmenter here, it returns logits for the background and then each class."""

    def __init__(self, classes: int, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = MobileNet(pretrained)
        self.decoder = Decoder(self.backbone.channels, (16, 24, 48, 64, 96), classes)

    def forward(self, picture: Tensor) -> list[Tensor]:
        *finer, deepest = self.backbone(picture)
        return [self.decoder([*finer, deepest + functional.max_pool2d(deepest, 5, 1, 2)])]
