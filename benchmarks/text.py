"""The apple segmenter's text branch, on a constructed set that only the text can settle.

Each close-up is in it twice: with its defects and a note of disease, and with no defect and a note
that the marks wash off. The held-out pictures and wordings are new to it. It needs the train extra.
"""

import csv
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measuring import DATA, Row, row
from greenhouse_inspector.cli import crop_models
from greenhouse_inspector.core.model_card import write_card
from greenhouse_inspector.core.pictures import read_picture, write_picture
from greenhouse_inspector.crops.apple.crop import Apple
from greenhouse_inspector.training.jobs import train

_NOTES = {
    "train": (
        [
            "Brown rot is spreading in this block",
            "Scab lesions on the fruit",
            "Fungal decay after the rain",
            "Many apples are diseased",
            "Infected fruit with soft spots",
            "Bitter rot confirmed by the lab",
        ],
        [
            "The marks are mud and wash off",
            "Sound fruit, splashed with soil",
            "Only clay spray residue on the skin",
            "Healthy apples with dirt on them",
            "Dust from the road, wipes clean",
            "Harmless stains from the bins",
        ],
    ),
    "val": (
        ["Rotting fruit found on several trees", "A fungus has attacked the apples"],
        ["Just dried mud, rinses away", "Good apples, a bit dirty from the tractor"],
    ),
}
_PICTURES = {"train": 32, "val": 14}


def construct(folder: Path) -> None:
    rows = [("picture", "text")]
    for split, wordings in _NOTES.items():
        for part in ("images", "masks"):
            (folder / part / split).mkdir(parents=True)
        chosen = sorted((DATA / "apple-defects/images" / split).glob("ROT*"))[: _PICTURES[split]]
        for number, picture in enumerate(chosen):
            mask = read_picture(DATA / "apple-defects/masks" / split / f"{picture.stem}.png", 0)
            for sound, notes in enumerate(wordings):
                name = f"{picture.stem}-{sound}"
                shutil.copy(picture, folder / "images" / split / f"{name}.jpg")
                write_picture(
                    folder / "masks" / split / f"{name}.png", np.zeros_like(mask) if sound else mask
                )
                rows.append((name, notes[number % len(notes)]))
    with (folder / "notes.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def run() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        construct(folder := Path(scratch, "set"))
        job = crop_models.plan(Apple, [folder], None, 350, (), work=Path(scratch))
        write_card(model := Path(scratch, "model"), train(job, Path(scratch, "model")))
        [told] = job.sets
        untold = replace(
            told, held_out=[replace(one, note=_NOTES["val"][0][0]) for one in told.held_out]
        )
        ours, blind = (
            crop_models.scores(Apple, Apple.using(model), job.recipe, one, None)[0]["iou"]
            for one in (told, untold)
        )
    yield row(
        "defect IoU with each picture's note, against one note for all",
        ours,
        "IoU",
        blind,
        more_is_better=True,
    )
