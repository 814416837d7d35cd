"""The apple paper's edge transformer, and the U-Net that it is compared with."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from greenhouse_inspector.training.nets.blocks import MobileNet, Pretrained, conv, take_bgr_bytes
from greenhouse_inspector.training.nets.lite_segmenter import Decoder

_WIDTH, _HEADS, _LAYERS = 96, 8, 2
_STRIDE = 16


class Sobel(nn.Module):
    """Each colour's gradient strength."""

    def __init__(self) -> None:
        super().__init__()
        across = torch.outer(torch.tensor([1.0, 2, 1]), torch.tensor([-1.0, 0, 1])) / 255
        kernels = torch.stack([across, across.T])[:, None, None] * torch.eye(3)[:, :, None, None]
        self.register_buffer("kernels", kernels.reshape(6, 3, 3, 3), persistent=False)

    def forward(self, picture: Tensor) -> Tensor:
        padded = functional.pad(picture, (1, 1, 1, 1), "replicate")
        across, down = functional.conv2d(padded, self.kernels).abs().split(3, 1)
        return across + down


class EdgeAware(nn.Module):
    """Fuses edges into the finest features, and says how much each token lies on one."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.sobel, self.fuse = Sobel(), conv(3, channels, stride=2)
        self.weigh = nn.Sequential(nn.BatchNorm2d(3), nn.Conv2d(3, _WIDTH, 1), nn.Sigmoid())

    def forward(self, picture: Tensor, finest: Tensor) -> tuple[Tensor, Tensor]:
        edges = self.sobel(picture)
        return finest + self.fuse(edges), 2 * self.weigh(functional.avg_pool2d(edges, _STRIDE))


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(_WIDTH, _WIDTH) for _ in range(4))

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        q, k, v = (
            part.reshape(part.shape[0], -1, _HEADS, _WIDTH // _HEADS).transpose(1, 2)
            for part in (self.query(queries), self.key(keys), self.value(values))
        )
        weights = (q @ k.transpose(2, 3) / (_WIDTH // _HEADS) ** 0.5).softmax(3)
        return self.out((weights @ v).transpose(1, 2).flatten(2))


class EdgeAttentionLayer(nn.Module):
    """Self-attention whose values, and only those, are weighted by the edge map."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(_WIDTH), Attention()
        self.feed = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, 2 * _WIDTH),
            nn.ReLU(),
            nn.Linear(2 * _WIDTH, _WIDTH),
        )

    def forward(self, tokens: Tensor, edges: Tensor | None) -> Tensor:
        x = self.norm(tokens)
        tokens = tokens + self.attention(x, x, x if edges is None else x * edges)
        return tokens + self.feed(tokens)


class TextBranch(nn.Module):
    """The text asks and the picture answers. The answer then steers every token."""

    def __init__(self, text_width: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(text_width), nn.Linear(text_width, _WIDTH))
        self.norm, self.attention = nn.LayerNorm(_WIDTH), Attention()
        self.steer = nn.Linear(_WIDTH, 2 * _WIDTH)

    def forward(self, tokens: Tensor, text: Tensor) -> Tensor:
        query, x = self.project(text)[:, None], self.norm(tokens)
        gain, shift = self.steer(query + self.attention(query, x, x)).split(_WIDTH, 2)
        return tokens * (1 + gain) + shift


class EdgeTransformer(nn.Module):
    def __init__(
        self, classes: int, edges: bool = True, text_width: int = 0, pretrained: bool = True
    ) -> None:
        super().__init__()
        self.stem = MobileNet(pretrained, stages=3)
        channels = self.stem.channels[:4]
        self.edge_aware = EdgeAware(channels[0]) if edges else None
        self.place = conv(_WIDTH, _WIDTH, groups=_WIDTH)  # tells tokens where they are
        self.layers = nn.ModuleList(EdgeAttentionLayer() for _ in range(_LAYERS))
        self.text = TextBranch(text_width) if text_width else None
        self.decoder = Decoder(channels, (16, 32, 48, 96), classes)

    def forward(self, picture: Tensor, text: Tensor | None = None) -> list[Tensor]:
        levels, edges = self.stem(picture), None
        if self.edge_aware:
            levels[0], weights = self.edge_aware(picture, levels[0])
            edges = weights.flatten(2).transpose(1, 2)
        tokens = (levels[-1] + self.place(levels[-1])).flatten(2).transpose(1, 2)
        for layer in self.layers:
            tokens = layer(tokens, edges)
        if self.text:
            tokens = self.text(tokens, text)
        return [self.decoder([*levels[:-1], tokens.transpose(1, 2).reshape(levels[-1].shape)])]


class _Encoder(Pretrained):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder, whole = encoder, encoder.model
        whole.bn1.running_mean += take_bgr_bytes(whole.conv1, whole.pretrained_cfg)
        self.stem = nn.Sequential(whole.conv1, whole.bn1)


class UNet(nn.Module):
    """That of segmentation-models-pytorch, on a ResNet-18."""

    def __init__(self, classes: int, pretrained: bool = True) -> None:
        from segmentation_models_pytorch import Unet

        super().__init__()
        weights = "imagenet" if pretrained else None
        whole = Unet("tu-resnet18.a1_in1k", encoder_weights=weights, classes=classes + 1)
        self.backbone = _Encoder(whole.encoder)
        self.decoder, self.head = whole.decoder, whole.segmentation_head

    def forward(self, picture: Tensor) -> list[Tensor]:
        return [self.head(self.decoder(self.backbone.encoder(picture)))]
