"""`greenhouse train` and `greenhouse evaluate`, for any crop that has a recipe."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from greenhouse_inspector.cli.output import note, progress, report
from greenhouse_inspector.cli.provenance import needing_torch, provenance
from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.crop import Crop
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.model_card import DataSource, read_card, write_card
from greenhouse_inspector.core.observation import Instance
from greenhouse_inspector.core.pictures import pictures_in, read_picture, write_picture
from greenhouse_inspector.core.recipe import Recipe, Task
from greenhouse_inspector.core.workspace import output_folder
from greenhouse_inspector.training import jobs
from greenhouse_inspector.training.architectures import task_of
from greenhouse_inspector.training.jobs import Job
from greenhouse_inspector.training.picture_scores import (
    LOWEST_SCORE,
    draw_case,
    region_scores,
    thing_scores,
)
from greenhouse_inspector.training.sets.labelled import Labelled
from greenhouse_inspector.training.sets.reading import LabelledSet, read_set

Row = dict[str, Any]
_WORST = 8


def read_sets(crop: type[Crop], folders: Sequence[Path]) -> list[tuple[Recipe, LabelledSet]]:
    """Each with the recipe that it is for: of two, masks are for the one that gives regions."""
    if not crop.recipes:
        raise InputError(f"the crop {crop.name} has no network to train or score")
    sets = []
    for folder in folders:
        masked = any(part.name.lower() == "masks" for part in folder.rglob("*") if part.is_dir())
        recipes = sorted(crop.recipes, key=lambda recipe: (recipe.task == "regions") != masked)
        sets.append((recipes[0], labelled := read_set(folder, recipes[0])))
        if labelled.unlabelled:
            note(f"{folder}: {labelled.unlabelled} pictures have no label file, and are left out.")
    return sets


def plan(
    crop: type[Crop],
    folders: Sequence[Path],
    architecture: str | None,
    steps: int | None,
    backgrounds: Sequence[Path],
    **choices: Any,
) -> Job:
    sets = read_sets(crop, folders)
    tasks: list[Task] = [recipe.task for recipe in (sets[0][0], *crop.recipes)]
    task = task_of(architecture, tasks) if architecture else tasks[0]
    recipe = next(recipe for recipe in crop.recipes if recipe.task == task)
    job = Job(
        crop.name,
        recipe,
        architecture or recipe.architecture,
        [labelled for _, labelled in sets],
        steps or recipe.steps,
        backgrounds=_pictures(backgrounds),
        **choices,
    )
    job.check()
    return job


def train(
    crop: type[Crop], job: Job, out: Path, credits: Sequence[DataSource], as_json: bool = False
) -> list[Row]:
    with needing_torch():
        card = jobs.train(job, out)
    card = card.model_copy(update=provenance([one.name for one in job.sets], credits))
    write_card(out, card)
    settings = crop.using(out) | ({"text_model": job.text_model} if "text" in card.inputs else {})
    rows = [
        row
        for labelled in job.sets
        if set(labelled.classes) & set(card.classes)
        for row in scores(crop, settings, job.recipe, labelled, None)
    ]
    kept = {f"{row['set']}, {row['class']}": dict(list(row.items())[2:]) for row in rows}
    write_card(out, card.model_copy(update={"scores": kept}))
    return report("held_out", rows, as_json, "On held-out pictures")


def evaluate(
    crop: type[Crop],
    folders: Sequence[Path],
    model: Path | None,
    backgrounds: Sequence[Path],
    out: Path,
    as_json: bool,
) -> None:
    settings = crop.using(model) if model else {}
    for recipe, labelled in read_sets(crop, folders):
        if labelled.description.host and "host" in crop.Settings.model_fields:
            settings["host"] = labelled.description.host
        if model and read_card(model, crop.name).task != recipe.task:
            note(f"{labelled.name} scores {recipe.task}, which {model} does not give.")
        report(
            "held_out",
            scores(crop, settings, recipe, labelled, out),
            as_json,
            "On held-out pictures",
        )
    usual = crop(crop.settings_from(settings))
    for folder in backgrounds:
        found = [
            len(usual.marks(read_picture(path), crop.recipes[0].task))
            for path in _pictures([folder])
        ]
        row = {
            "folder": str(folder),
            "pictures": len(found),
            "false_alarms_a_picture": round(float(np.mean(found)), 3),
            "quiet_share": round(float(np.mean(np.equal(found, 0))), 3),
        }
        report("false_alarms", [row], as_json, "On pictures with nothing to find")
    note(f"The worst cases are in {out}: labels in white, and the model's marks in magenta.")


def cross_validate(crop: type[Crop], job: Job, folds: int, as_json: bool) -> None:
    """Each fold is a run of neighbours, since consecutive frames often show the same plants."""
    rows = []
    for fold in range(folds):
        sets = []
        for labelled in job.sets:
            every = sorted([*labelled.train, *labelled.held_out], key=lambda one: one.picture.name)
            if len(every) < folds:
                raise InputError(f"{labelled.name} has fewer pictures than there are folds")
            start, end = (len(every) * part // folds for part in (fold, fold + 1))
            sets.append(
                replace(labelled, train=every[:start] + every[end:], held_out=every[start:end])
            )
        note(f"Fold {fold + 1} of {folds}")
        rows += train(crop, replace(job, sets=sets), job.work / f"fold-{fold + 1}", (), as_json)
    summary = []
    for key in dict.fromkeys((row["set"], row["class"]) for row in rows):
        own = [row for row in rows if (row["set"], row["class"]) == key]
        for name in (name for name, value in own[0].items() if isinstance(value, float)):
            values = [row[name] for row in own]
            spread = {
                "mean": round(float(np.mean(values)), 3),
                "deviation": round(float(np.std(values)), 3),
            }
            summary.append({"set": key[0], "class": key[1], "measure": name} | spread)
    report("folds", summary, as_json, f"Over {folds} folds")


def scores(
    crop: type[Crop],
    settings: dict[str, Any],
    recipe: Recipe,
    labelled: LabelledSet,
    out: Path | None,
) -> list[Row]:
    """Through the crop's own run-time code."""
    if not (pictures := labelled.held_out):
        raise InputError(f"{labelled.name}: too few pictures to hold any out")
    regions, usual = recipe.task == "regions", crop.settings_from(settings).min_score
    running = crop(crop.settings_from(settings | ({} if regions else {"min_score": LOWEST_SCORE})))
    classes = [name for name in labelled.classes if name in (recipe.understood or labelled.classes)]
    with progress() as bar:
        task = bar.add_task(f"Scoring on {labelled.name}", total=len(pictures))

        def find(color: Array, picture: Labelled) -> list[Instance]:
            bar.advance(task)
            running.take_notes(picture.note)
            return running.marks(color, recipe.task)

        rows, faults = (
            region_scores(pictures, classes, find)
            if regions
            else thing_scores(pictures, classes, find, usual)
        )
        for rank, index in enumerate(np.argsort(-faults, kind="stable")[:_WORST] if out else (), 1):
            drawn = draw_case(pictures[index], classes, find, 0 if regions else usual, regions)
            write_picture(
                output_folder(Path(str(out))) / f"{labelled.name}-worst-{rank}.png", drawn
            )
    return [{"set": labelled.name} | row for row in rows]


def _pictures(folders: Sequence[Path]) -> list[Path]:
    for folder in (folder for folder in folders if not pictures_in(folder)):
        raise InputError(f"{folder}: no pictures here")
    return [path for folder in folders for path in pictures_in(folder)]
