"""The commands that fit and score models."""

from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, Workspace

app = options.group("")
CropName = Annotated[str, typer.Argument(help=options.CROPS, callback=options.known_crop)]
Sets = Annotated[
    list[Path],
    typer.Argument(
        exists=True,
        file_okay=False,
        help="Labelled pictures, or one folder of weighed plants with a 'measured' sheet.",
    ),
]
Quick = Annotated[
    bool,
    typer.Option("--quick", help="Weighed plants: use only the views that they were taken from."),
]
Arch = Annotated[
    str | None, typer.Option(help="The network or regressor; docs/training.md lists them.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Batches to train for.")]
Scenes = Annotated[
    int | None, typer.Option(min=0, help="Simulated scenes to render and train on as well.")
]
Backgrounds = Annotated[
    list[Path] | None,
    typer.Option(
        exists=True, file_okay=False, help="Photos with nothing to find; may be repeated."
    ),
]
Host = Annotated[str | None, typer.Option(help="Pests: the plant that the pictures are of.")]
Work = Annotated[
    Path, typer.Option(file_okay=False, help="Renders, and checkpoints to resume from.")
]
_SCENES = {"lettuce": 1200, "canopy": 25, "apple": 25}


@app.command()
def calibrate(
    sheet: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="CSV or Excel: plant, date and weight (g)."
        ),
    ],
    data: options.Data = DEFAULT_WORKSPACE,
    weight_model: options.WeightModel = None,
    as_json: options.Json = False,
) -> None:
    """Adapt the weight model to plants that you cut and weighed."""
    from greenhouse_inspector.cli.calibration import calibrate

    options.finish(calibrate(sheet, Workspace(data), weight_model, as_json))


@app.command()
def recompute(
    data: options.Data = DEFAULT_WORKSPACE, weight_model: options.WeightModel = None
) -> None:
    """Weigh stored plants again with the current model."""
    from greenhouse_inspector.cli.calibration import recompute

    recompute(Workspace(data), weight_model)


@app.command()
def evaluate(
    crop: CropName,
    sets: Sets,
    model: options.Model = None,
    out: Annotated[
        Path, typer.Option(file_okay=False, help="Where plots and the worst cases go.")
    ] = Path("runs/evaluate"),
    backgrounds: Backgrounds = None,
    folds: Annotated[
        int | None, typer.Option(min=2, max=20, help="Train and score so many times instead.")
    ] = None,
    arch: Arch = None,
    steps: Steps = None,
    scenes: Scenes = None,
    host: Host = None,
    work: Work = Path("runs/train"),
    quick: Quick = False,
    as_json: options.Json = False,
) -> None:
    """Score a crop's models on data that they never saw."""
    if (folds and (model or crop == "lettuce")) or (
        not folds and (arch or steps or scenes or host)
    ):
        raise typer.BadParameter(
            "--arch, --steps, --scenes and --host go with --folds, and --model and lettuce do not"
        )
    if crop == "lettuce":
        from greenhouse_inspector.cli import evaluation

        if sheet := _sheet(sets):
            options.finish(evaluation.evaluate_weights(sheet, out, not quick, as_json))
        evaluation.report("segmenter", evaluation.segmenter_scores(sets, model), as_json)
        return
    from greenhouse_inspector.cli import crop_models
    from greenhouse_inspector.core.crop import crop_named

    kind = crop_named(crop)
    if folds:
        choices = {"work": work, "scenes": _scenes(crop, scenes), "host": host}
        job = crop_models.plan(kind, sets, arch, steps, backgrounds or (), **choices)
        crop_models.cross_validate(kind, job, folds, as_json)
    else:
        crop_models.evaluate(kind, sets, model, backgrounds or (), out, as_json)


@app.command()
def train(
    crop: CropName,
    sets: Sets,
    out: Annotated[Path, typer.Option(file_okay=False, help="The model's folder.")] = Path(
        "runs/model"
    ),
    credits: Annotated[
        Path | None,
        typer.Option(exists=True, help="YAML list of the data's name, credit and licence."),
    ] = None,
    arch: Arch = None,
    steps: Steps = None,
    scenes: Scenes = None,
    backgrounds: Backgrounds = None,
    host: Host = None,
    text_model: options.TextModel = None,
    extra: Annotated[
        tuple[Path, Path] | None,
        typer.Option(help="Lettuce: photos, and their labels kept apart; never scored."),
    ] = None,
    work: Work = Path("runs/train"),
    quick: Quick = False,
    as_json: options.Json = False,
) -> None:
    """Train a crop's network on labelled pictures, or a weight model on weighed lettuce."""
    from greenhouse_inspector.cli.output import note
    from greenhouse_inspector.core.model_card import read_credits

    sources, scenes = read_credits(credits) if credits else [], _scenes(crop, scenes)
    if crop != "lettuce":
        from greenhouse_inspector.cli import crop_models
        from greenhouse_inspector.core.crop import crop_named

        choices = options.given(work=work, scenes=scenes, host=host, text_model=text_model)
        job = crop_models.plan(
            kind := crop_named(crop), sets, arch, steps, backgrounds or (), **choices
        )
        crop_models.train(kind, job, out, sources, as_json)
        note(f"Wrote the model to {out}. Use it with --model.")
        return
    from greenhouse_inspector.cli import training
    from greenhouse_inspector.crops.lettuce.regressors import REGRESSORS

    if sheet := _sheet(sets):
        if arch not in (None, *REGRESSORS):
            raise typer.BadParameter(f"--arch: choose from {', '.join(REGRESSORS)}")
        options.finish(training.train_weights(sheet, arch, not quick, out, sources))
    if arch or not scenes:
        raise typer.BadParameter("the lettuce segmenter has one architecture, and needs scenes")
    training.train_segmenter(
        sets, extra, backgrounds or (), steps or 8500, scenes, work, out, sources
    )


def _scenes(crop: str, given: int | None) -> int:
    return _SCENES.get(crop, 0) if given is None else given


def _sheet(sets: list[Path]) -> Path | None:
    sheets = [
        path
        for folder in sets
        for path in sorted(folder.iterdir())
        if path.stem.lower() == "measured"
    ]
    if sheets and len(sets) + len(sheets) > 2:
        raise typer.BadParameter("give weighed plants as one folder with one 'measured' sheet")
    return sheets[0] if sheets else None
