"""These need the train extra: `make test-training`."""

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from torchvision.ops import deform_conv2d

from greenhouse_inspector.core.model_card import ModelCard, write_card
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.apple_lessons import mixed
from greenhouse_inspector.training.architectures import ARCHITECTURES
from greenhouse_inspector.training.box_lessons import BoxLoss, box_batch
from greenhouse_inspector.training.jobs import export
from greenhouse_inspector.training.loop import Lessons, fit
from greenhouse_inspector.training.nets import apnet, blocks, edge_transformer, stdc
from greenhouse_inspector.training.region_lessons import edge_loss, region_batch, region_losses
from greenhouse_inspector.vision.detection import Detector
from greenhouse_inspector.vision.regions import RegionFinder

EVERY = [(task, name) for task, named in ARCHITECTURES.items() for name in named]
SIDE = 64


def untrained(task, name, classes=1, **more):
    torch.manual_seed(0)
    chosen = ARCHITECTURES[task][name]
    return chosen.build(
        classes, **dict.fromkeys(chosen.options.keys() & {"pretrained"}, False), **more
    )


def square(x, y):
    regions = np.zeros((SIDE, SIDE), np.uint8)
    regions[y : y + 32, x : x + 32] = 1
    return np.where(regions[..., None], (40, 40, 220), (60, 120, 60)).astype(np.uint8), regions


@pytest.mark.parametrize(("task", "name"), EVERY)
def test_each_network_learns_a_tiny_set_and_runs_the_same_from_onnx(task, name, tmp_path):
    corners = [(0, 8), (24, 0), (16, 32), (32, 24)]
    if task == "boxes":
        batch = box_batch([(square(x, y)[0], [[0, x, y, x + 32, y + 32]]) for x, y in corners])
    else:
        batch = region_batch([square(x, y) for x, y in corners], 1)
    lessons = Lessons(lambda *_: batch, BoxLoss(1) if task == "boxes" else region_losses)
    network = untrained(task, name)
    sum(lessons.losses(network.train()(batch["pictures"]), batch).values()).backward()
    assert all(
        p.grad is not None and p.grad.isfinite().all()
        for p in network.parameters()
        if p.requires_grad
    )

    recipe, (color, regions) = Recipe(task=task, pixels=SIDE**2), square(24, 0)
    export(fit(network, lessons, 70, tmp_path / "checkpoint.pt"), recipe, color, tmp_path)
    described = {"task": task, "classes": ["red"], "input_pixels": recipe.pixels, "command": ""}
    write_card(tmp_path, ModelCard(name="t", crop="t", architecture=name, licence="", **described))
    if task == "boxes":
        assert Detector(tmp_path, "t")(color, 0.02)[0].box == pytest.approx((24, 0, 56, 32), abs=9)
    else:
        finder = RegionFinder(tmp_path, "t")
        assert np.mean((finder.lead(finder(color), ["red"], color.shape) > 0) == regions) > 0.92


def test_apnet_is_near_the_papers_size():
    from torch.utils.flop_counter import FlopCounterMode

    network = untrained("boxes", "apnet", classes=11).eval()
    with FlopCounterMode(display=False) as counter:
        shapes = [tuple(x.shape[1:]) for x in network(torch.zeros(1, 3, 640, 640))]
    assert shapes[:2] + shapes[-1:] == [(64, 80, 80), (11, 80, 80), (11, 20, 20)]
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(2.79e6, rel=0.1)
    assert counter.get_total_flops() == pytest.approx(8e9, rel=0.2)
    assert not any(type(layer).__name__ == "C2f" for layer in network.modules())


def test_the_deformable_convolution_is_torchvisions():
    ours, x = apnet.DeformableConv(16), torch.randn(2, 16, 9, 7)
    offsets, weights = torch.randn(2, 18, 9, 7), torch.rand(2, 9, 9, 7)
    y_first = offsets.reshape(2, 9, 2, 9, 7).flip(2).reshape(offsets.shape)
    theirs = deform_conv2d(
        x, y_first, ours.mix.weight.reshape(16, 16, 3, 3), padding=1, mask=weights
    )
    torch.testing.assert_close(ours(x, offsets, weights), ours.norm(theirs), atol=1e-4, rtol=0)


def test_partial_convolution_and_grouped_attention():
    x = torch.randn(2, 32, 6, 5)
    changed = (apnet.PartialConv(32)(x) != x).any(dim=3).any(dim=2).any(dim=0)
    assert changed.tolist() == [True] * 8 + [False] * 24
    attention = apnet.GroupedAttention(32)
    gains = (attention(x) / x).reshape(2, 2, 16, 6, 5)
    torch.testing.assert_close(gains, gains[:, :, :1].expand_as(gains))
    torch.testing.assert_close(attention(x[:1]), attention(x)[:1])


@pytest.mark.parametrize(("version", "millions"), [(1, 5.3), (2, 9.3)])
def test_stdc_has_its_papers_strides_and_size(version, millions):
    backbone = stdc.Stdc(version)
    assert [tuple(x.shape[1:]) for x in backbone(torch.zeros(2, 3, 64, 96))] == [
        (256, 8, 12),
        (512, 4, 6),
        (1024, 2, 3),
    ]
    assert sum(p.numel() for p in backbone.parameters()) / 1e6 == pytest.approx(millions, abs=0.1)


def test_folding_imagenets_scaling_into_a_convolution_changes_nothing():
    layer, rgb = torch.nn.Conv2d(3, 4, 3), torch.rand(1, 3, 8, 8)
    settings = {"mean": (0.4, 0.5, 0.6), "std": (0.2, 0.3, 0.1)}
    expected = layer(
        (rgb - torch.tensor(settings["mean"])[:, None, None])
        / torch.tensor(settings["std"])[:, None, None]
    )
    layer.bias.data -= blocks.take_bgr_bytes(layer, settings)
    torch.testing.assert_close(layer(rgb.flip(1) * 255), expected, atol=1e-4, rtol=0)


def test_sobel_is_opencvs_and_edges_weigh_only_the_values():
    color = np.random.default_rng(0).uniform(0, 255, (9, 8, 3)).astype(np.float32)
    expected = sum(
        abs(cv2.Sobel(color, -1, dx, 1 - dx, borderType=cv2.BORDER_REPLICATE)) for dx in (0, 1)
    )
    ours = edge_transformer.Sobel()(torch.from_numpy(color).permute(2, 0, 1)[None])
    assert ours[0].permute(1, 2, 0).numpy() == pytest.approx(expected / 255, abs=1e-4)
    layer, tokens = edge_transformer.EdgeAttentionLayer(), torch.randn(1, 6, 96)
    torch.testing.assert_close(layer(tokens, torch.ones_like(tokens)), layer(tokens, None))
    silent = torch.zeros_like(tokens)
    torch.testing.assert_close(layer(tokens, silent)[:, :2], layer(tokens[:, :2], silent[:, :2]))


def test_the_edge_loss_counts_only_pixels_on_a_boundary():
    targets = region_batch([square(16, 16)], 1)["targets"]
    wrong_inside = targets.clone()
    wrong_inside[..., 24:40, 24:40] = 0.5
    assert (edge_loss(wrong_inside, targets), edge_loss(1 - targets, targets)) == (0, 1)


def test_cutout_mixup_and_cutmix_keep_labels_with_their_pixels():
    batch = region_batch([square(x, x) for x in range(0, 32, 2)], 1)
    pictures, targets = mixed(batch, np.random.default_rng(0), chance=0.33).values()
    assert (targets.sum(1) == 0).any()
    assert ((targets > 0.01) & (targets < 0.99)).any()
    torch.testing.assert_close(pictures[:, 2], 60 * targets[:, 0] + 220 * targets[:, 1])


def test_the_text_branch_settles_what_the_picture_cannot(tmp_path):
    """One picture is marked as rot under one text, and as sound under another."""
    texts, (color, regions) = torch.randn(2, 384, generator=torch.manual_seed(1)), square(16, 16)
    batch = region_batch([(color, regions), (color, 2 * regions)] * 2, 2) | {
        "text": texts.repeat(2, 1)
    }
    network = untrained("regions", "edge-transformer", classes=2, text_width=384)
    network = fit(
        network,
        Lessons(lambda *_: batch, region_losses, ("pictures", "text")),
        80,
        tmp_path / "c.pt",
    )
    export(network, Recipe(task="regions", pixels=SIDE**2), color, tmp_path, texts[:1].numpy())
    assert network(batch["pictures"][:2], texts)[0][:, :, 16, 16].argmax(1).tolist() == [1, 2]
    assert untrained("regions", "edge-transformer").text is None
