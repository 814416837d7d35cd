"""From a crop's recipe and labelled sets to a model folder."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.model_card import ModelCard
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.core.recipe import Recipe
from greenhouse_inspector.training.architectures import ARCHITECTURES
from greenhouse_inspector.training.sets.labelled import Labelled, Pool, class_name
from greenhouse_inspector.training.sets.reading import LabelledSet
from greenhouse_inspector.vision.regions import network_input
from greenhouse_inspector.vision.sentences import TEXT_MODEL
from greenhouse_inspector.vision.session import CPU_WEIGHTS, FULL_WEIGHTS
from greenhouse_inspector.vision.yolo import STRIDES, resized

_AGPL = "AGPL-3.0, as it was trained with Ultralytics"
_OWN_LICENCE = "Apache-2.0, within the terms of its data"


@dataclass(frozen=True)
class Job:
    crop: str
    recipe: Recipe
    architecture: str
    sets: Sequence[LabelledSet]
    steps: int
    work: Path
    scenes: int = 0
    backgrounds: Sequence[Path] = ()
    host: str | None = None
    text_model: str = TEXT_MODEL

    @property
    def pictures(self) -> list[Labelled]:
        return [one for labelled in self.sets for one in labelled.train]

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for labelled in self.sets for name in labelled.classes))

    @property
    def checkpoint(self) -> Path:
        backgrounds = map(Labelled, self.backgrounds)
        name = fingerprint(
            [*self.pictures, *backgrounds], self.classes, self.recipe.pixels, self.scenes
        )
        return self.work / f"{self.crop}-{self.recipe.task}-{self.architecture}-{name}.pt"

    def host_plant(self) -> str | None:
        hosts = {class_name(h) for h in (self.host, *(s.description.host for s in self.sets)) if h}
        if self.recipe.hosted and len(hosts) != 1:
            raise InputError("name the one plant that these pictures are of, with --host")
        return hosts.pop() if self.recipe.hosted else None

    def check(self) -> None:
        """Everything that could stop it later, so that no hour of training is lost to it."""
        self.host_plant()
        if not any(one.labels for one in self.pictures):
            raise InputError("nothing is marked in the training pictures")
        for labelled in self.sets:
            if not labelled.held_out:
                raise InputError(f"{labelled.name}: too few pictures to hold any out")
        for path in (
            *(one.picture for s in self.sets for one in (*s.train, *s.held_out)),
            *self.backgrounds,
        ):
            read_picture(path)
        if self.crop == "apple" and self.recipe.task == "regions":
            if "defect" not in self.classes:
                raise InputError("the apple segmenter needs a set with masks of defects")
            if any(one.note for one in self.pictures) and "transformer" not in self.architecture:
                raise InputError(f"{self.architecture} cannot read the notes in notes.csv")
        elif self.recipe.task == "regions":
            for one in (one for one in self.pictures if not all(s.rings for s in one.shapes)):
                raise InputError(
                    f"{one.picture}: it has a box, and {self.crop} needs outlines or masks"
                )


def fingerprint(pictures: Iterable[Labelled], *settings: object) -> str:
    """So that training resumes from its own checkpoint and from no other."""
    digest = hashlib.sha256(repr(settings).encode())
    for one in pictures:
        digest.update(f"{one.picture.name} {one.picture.stat().st_size} {one.note}".encode())
        digest.update(one.mask.read_bytes() if one.mask else b"")
        for shape in one.shapes:
            digest.update(shape.label.encode() + shape.box.tobytes())
    return digest.hexdigest()[:10]


def train(job: Job, out: Path) -> ModelCard:
    """The card is returned without its data, command and scores, and is not yet written."""
    import torch

    from greenhouse_inspector.training.loop import fit

    with blaming(out):
        out.mkdir(parents=True, exist_ok=True)
    lessons, classes, notes = _lessons(job)
    text = lessons.batch(0, np.random.default_rng(0)).get("text")
    torch.manual_seed(0)
    options = {} if text is None else {"text_width": text.shape[1]}
    with blaming("the pretrained backbone, from huggingface.co", RuntimeError):
        network = ARCHITECTURES[job.recipe.task][job.architecture].build(len(classes), **options)
    network = fit(network, lessons, job.steps, job.checkpoint)
    color = read_picture(job.pictures[0].picture)
    (out / CPU_WEIGHTS).unlink(missing_ok=True)
    export(network, job.recipe, color, out, None if text is None else text[:1].numpy())
    host = job.host_plant()
    beneficial = {class_name(name) for one in job.sets for name in one.description.beneficial}
    part = {"boxes": "-detector", "regions": "-segmenter"}[job.recipe.task]
    return ModelCard(
        name=f"{job.crop}-{host}" if host else job.crop + part,
        crop=job.crop,
        architecture=job.architecture,
        task=job.recipe.task,
        classes=classes,
        host=host,
        beneficial=tuple(name for name in classes if name in beneficial),
        input_pixels=job.recipe.pixels,
        inputs=() if text is None else ("picture", "text"),
        licence=_AGPL if job.recipe.task == "boxes" else _OWN_LICENCE,
        notes=" ".join(notes) or None,
        command="",
    )


def export(
    network: Any, recipe: Recipe, color: Array, out: Path, text: Array | None = None
) -> None:
    """It is checked at the size that it was traced at and, if it takes any, at another."""
    from greenhouse_inspector.training.onnx_files import OnPictures, save_checked, traced

    if fixed := getattr(network, "fixed_size", False):
        side = STRIDES[-1] * math.ceil(1.2 * math.sqrt(recipe.pixels) / STRIDES[-1])
        pictures = [resized(color, side, side)]
    else:
        pictures = [network_input(color, recipe.pixels), resized(color, 224, 128)]
    trials = [{"picture": one[None]} | ({} if text is None else {"text": text}) for one in pictures]
    outputs = [f"{part}_{stride}" for stride in STRIDES for part in ("sides", "logits")]
    outputs, free = (outputs, [1, 2]) if recipe.task == "boxes" else (["logits"], [0, 1, 2])
    graph = OnPictures(network)
    save_checked(
        traced(graph, trials[0], outputs, [] if fixed else free), graph, trials, out / FULL_WEIGHTS
    )


def _lessons(job: Job) -> tuple[Any, tuple[str, ...], list[str]]:
    """With the network's classes, and what its card should say of how it learnt."""
    from greenhouse_inspector.training import orchard_renders
    from greenhouse_inspector.training.region_lessons import RegionSampler, region_lessons

    classes, pools = job.classes, [Pool(job.pictures)]
    edge_weight = 0.5 if job.architecture == "edge-transformer" else 0.0
    notes = ["Also trained on renders."] * bool(job.scenes)
    if job.crop == "apple":
        from greenhouse_inspector.crops.apple.fruit import CLASSES
        from greenhouse_inspector.training import apple_labels, apple_lessons

        notes.append("Outlines of whole fruit are model-labelled, by SAM.")
        if job.recipe.task == "regions":
            return apple_lessons.fruit_lessons(job, edge_weight), CLASSES, notes
        classes, pools = ("apple",), apple_labels.detector_pools(job)
    elif job.crop == "canopy" and "canopy" in classes and job.scenes:
        pools.append(Pool(orchard_renders.canopies(job.work, job.scenes), weight=0.2))
    else:
        notes = []
    if job.recipe.task == "regions":
        pools += [Pool([Labelled(path) for path in job.backgrounds], 0.08)] * bool(job.backgrounds)
        sampler = RegionSampler(pools, classes, job.recipe)
        return region_lessons(sampler, len(classes), edge_weight), classes, notes
    from greenhouse_inspector.training.box_lessons import BoxSampler, box_lessons

    return (
        box_lessons(BoxSampler(pools, job.backgrounds, classes, job.recipe), len(classes)),
        classes,
        notes,
    )
