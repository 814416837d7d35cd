"""The commands that fit and score models."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE, Workspace

app = options.group("")
CropName = Annotated[options.Crop, typer.Argument(help="The crop.")]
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


class Architecture(str, Enum):
    linear = "linear"
    forest = "random-forest"
    bpnn = "bpnn"
    de_bp = "de-bp"
    gaussian_process = "gaussian-process"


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
    out: Annotated[Path, typer.Option(file_okay=False, help="Where plots go.")] = Path(
        "runs/evaluate"
    ),
    quick: Quick = False,
    as_json: options.Json = False,
) -> None:
    """Score the weight models, or the segmenter, on data they never saw."""
    from greenhouse_inspector.cli import evaluation

    if sheet := _sheet(sets):
        options.finish(evaluation.evaluate_weights(sheet, out, not quick, as_json))
    evaluation.report("segmenter", evaluation.segmenter_scores(sets, model), as_json)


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
    arch: Annotated[
        Architecture | None,
        typer.Option(help="Weighed plants: the regressor; the best by default."),
    ] = None,
    quick: Quick = False,
    steps: Annotated[int, typer.Option(min=1, help="Pictures: batches to train for.")] = 8500,
    scenes: Annotated[
        int, typer.Option(min=1, help="Pictures: scenes to render and train on as well.")
    ] = 1200,
    backgrounds: Annotated[
        Path | None, typer.Option(exists=True, help="Pictures: a folder of photos with no lettuce.")
    ] = None,
    extra: Annotated[
        tuple[Path, Path] | None,
        typer.Option(help="Pictures: photos, and their labels kept apart; never scored."),
    ] = None,
    work: Annotated[
        Path,
        typer.Option(file_okay=False, help="Pictures: renders and the checkpoint to resume from."),
    ] = Path("runs/train"),
) -> None:
    """Train a segmenter on labelled pictures, or a weight model on weighed plants."""
    from greenhouse_inspector.cli import training
    from greenhouse_inspector.core.model_card import read_credits

    sources = read_credits(credits) if credits else []
    if sheet := _sheet(sets):
        options.finish(
            training.train_weights(sheet, arch.value if arch else None, not quick, out, sources)
        )
    if arch:
        raise typer.BadParameter(
            "--arch chooses a weight model, and this folder has no 'measured' sheet"
        )
    training.train_segmenter(sets, extra, backgrounds, steps, scenes, work, out, sources)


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
