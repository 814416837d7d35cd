"""The commands that turn the other crops' records into something to act on."""

from datetime import date, datetime
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from greenhouse_inspector.cli import options
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import DEFAULT_WORKSPACE

app = options.group("")


class Kind(str, Enum):
    damaged = "damaged"
    misshapen = "misshapen"
    small = "small"


@app.command()
def counts(
    file: Annotated[
        Path | None, typer.Argument(dir_okay=False, help="A .csv to write as well.")
    ] = None,
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    patrol: Annotated[str | None, typer.Option(help="This one, and not each row's last.")] = None,
    as_json: options.Json = False,
) -> None:
    """Count berries by stage, apples by grade and pests by kind, for each row."""
    from greenhouse_inspector.cli.output import report
    from greenhouse_inspector.records.export import write_rows
    from greenhouse_inspector.records.findings import latest_counts

    store = options.store(data, database)
    if not (rows := latest_counts(store, patrol)):
        raise InputError(f"{store.name}: no fruit, tree or pest has been recorded")
    report("counts", rows, as_json, "Counts")
    if file:
        write_rows(rows, file)


@app.command()
def prescribe(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A .csv or .parquet to write.")],
    rates: Annotated[
        tuple[float, float, float] | None,
        typer.Option(
            help="Litres a cubic metre for small, medium and large; as recorded by default."
        ),
    ] = None,
    constant: Annotated[
        float | None,
        typer.Option(min=0.001, max=100, help="Litres a metre of row that you spray now."),
    ] = None,
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    as_json: options.Json = False,
) -> None:
    """Write each tree's advised spray volume, and the saving against a constant rate."""
    from greenhouse_inspector.cli.output import note, report
    from greenhouse_inspector.core.settings import validate
    from greenhouse_inspector.crops.canopy.settings import CanopySettings
    from greenhouse_inspector.records.spraying import prescription, write_prescription

    dose = validate(CanopySettings, {"litres_per_m3": rates}).spray_volume if rates else None
    found = prescription(options.store(data, database), dose, constant)
    write_prescription(found, file)
    rounded = (
        {n: round(v, 3) if isinstance(v, float) else v for n, v in row.items()}
        for row in found.rows
    )
    report("prescription", rounded, as_json, "Litres of spray, and the share saved")
    note(f"Each tree is in {file}. This is advice on volume; the product's label sets the dose.")


@app.command()
def leads(
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True, dir_okay=False, help="Notes, logs and weather: text, CSV or Excel."
        ),
    ],
    anomaly: Annotated[
        Kind | None, typer.Option(help="Ask about this, and not what was found.")
    ] = None,
    block: Annotated[str, typer.Option(help="Only this row or block.")] = "",
    seen: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="When the fruit was seen, if it has no date."),
    ] = None,
    bloom: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Full bloom, if the notes do not say."),
    ] = None,
    most: Annotated[int, typer.Option(min=1, help="Leads for each anomaly.")] = 5,
    text_model: options.TextModel = None,
    data: options.Data = DEFAULT_WORKSPACE,
    database: options.Database = None,
    as_json: options.Json = False,
) -> None:
    """List what in your own records may bear on damaged, misshapen or small apples."""
    from greenhouse_inspector.cli.output import emit, note, print_table
    from greenhouse_inspector.records.leads import ranking
    from greenhouse_inspector.records.leads.diary import Diary
    from greenhouse_inspector.records.schema import analyses
    from greenhouse_inspector.vision.sentences import TEXT_MODEL, SentenceEncoder

    day = seen.date() if seen else date.today()
    if anomaly:
        found = [ranking.Anomaly(anomaly.value, block, day)]
    else:
        apples = options.store(data, database).observations(None, False, analyses.c.crop == "apple")
        found = [one for one in ranking.anomalies(apples, day) if block in ("", one.block)]
    diary = Diary()
    for path in files:
        diary.read(path, max((one.day for one in found), default=day).year)
    if not found:
        note("No damaged, misshapen or small apple is on record. Name one with --anomaly.")
        return
    known = ranking.happenings(diary, SentenceEncoder(text_model or TEXT_MODEL))
    for one in found:
        ranked = ranking.leads(one, known, bloom and bloom.date(), most)
        rows = [
            {
                "from": str(h.first),
                "to": str(h.last),
                "cause": h.cause,
                "score": score,
                "record": h.quote,
                "where": h.where,
            }
            for score, h in ranked
        ]
        title = (
            f"{one.fruit or 'On'} {one.kind} fruit in {one.block or 'any block'}, seen {one.day}"
        )
        if as_json:
            emit(
                {
                    "anomaly": one.kind,
                    "block": one.block,
                    "fruit": one.fruit,
                    "seen": str(one.day),
                    "leads": rows,
                }
            )
        elif rows:
            print_table(list(rows[0]), [list(row.values()) for row in rows], title)
        else:
            note(f"{title}: nothing in the records of that season bears on it.")
    note("These are leads to look into, and no diagnosis.")
