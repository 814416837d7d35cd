"""`greenhouse train lettuce`."""

from collections.abc import Sequence
from pathlib import Path

from greenhouse_inspector.cli.evaluation import report, segmenter_scores
from greenhouse_inspector.cli.output import note
from greenhouse_inspector.cli.provenance import needing_torch, provenance
from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.model_card import DataSource, ModelCard, write_card
from greenhouse_inspector.core.pictures import pictures_in, read_picture
from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.training import examples
from greenhouse_inspector.training.jobs import fingerprint
from greenhouse_inspector.training.lettuce_scores import LETTUCE
from greenhouse_inspector.training.samples import Sampler
from greenhouse_inspector.training.sets.reading import read_extra, read_set
from greenhouse_inspector.training.weighed_set import read_weighed_set
from greenhouse_inspector.training.weight_fit import fit_weight_model, preferred
from greenhouse_inspector.vision.yolo import INPUT_PIXELS

_CALIBRATION_PICTURES = 24


def train_weights(
    sheet: Path, architecture: str | None, staged: bool, out: Path, credits: Sequence[DataSource]
) -> bool:
    plants = read_weighed_set(sheet)
    for problem in plants.unusable:
        note(problem)
    evidence = plants.evidence(staged)
    fits = {
        name: fit_weight_model(evidence, name)
        for name in ([architecture] if architecture else REGRESSORS)
    }
    grams = {name: round(1000 * rmse, 1) for name, (_, rmse) in fits.items()}
    model, _ = fits[architecture or preferred(grams)]
    described = provenance([sheet.resolve().parent.name], credits) | {
        "scores": {"plants": len(evidence.truth), "selection_rmse_g": grams}
    }
    with blaming(out):
        out.mkdir(parents=True, exist_ok=True)
        WeightModel(model.card.model_copy(update=described), model.arrays).save(out)
    note(f"Wrote a {model.card.architecture} model to {out}. Use it with --weight-model.")
    return not plants.unusable


def train_segmenter(
    folders: Sequence[Path],
    extra: tuple[Path, Path] | None,
    backgrounds: Sequence[Path],
    steps: int,
    scenes: int,
    work: Path,
    out: Path,
    credits: Sequence[DataSource],
) -> None:
    labelled = [picture for folder in folders for picture in read_set(folder, LETTUCE).train]
    labelled += read_extra(*extra, LETTUCE.classes) if extra else []
    with needing_torch():
        from greenhouse_inspector.training.export import export
        from greenhouse_inspector.training.segmenter import train
    photos = examples.photographed(work / "photos", labelled)
    grounds = [read_picture(path) for folder in backgrounds for path in pictures_in(folder)]
    sampler = Sampler(examples.rendered(work / "renders", scenes), photos, grounds)
    network = train(sampler, steps, work / f"lettuce-{fingerprint(labelled, scenes)}.pt")
    out.mkdir(parents=True, exist_ok=True)
    export(network, sampler.mixed_pictures(_CALIBRATION_PICTURES), out)
    card = ModelCard(
        name="lettuce-seg",
        crop="lettuce",
        architecture="yolov8n-seg",
        classes=("lettuce",),
        input_pixels=INPUT_PIXELS,
        valid_range={"plant_pixels_at_input": (10, 450)},
        licence="AGPL-3.0, as it was trained with Ultralytics",
        notes="Also trained on renders. Masks made from boxes are model-labelled, by SAM.",
        **provenance([folder.resolve().name for folder in folders], credits),
    )
    write_card(out, card)
    scores = report("segmenter", segmenter_scores(folders, out), as_json=False)
    write_card(out, card.model_copy(update={"scores": {row.pop("set"): row for row in scores}}))
    note(f"Wrote the segmenter to {out}. Use it with --model.")
