"""The templates and what fills them, and the report, which is made of the pages' parts."""

import time
from datetime import date, datetime
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from greenhouse_inspector.console.charts import seconds_of
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.core.traits import Value, readable
from greenhouse_inspector.records import reading
from greenhouse_inspector.records.alerts import ALERTS


def _local(moment: str | float | datetime | date) -> date:
    moment = seconds_of(moment) if isinstance(moment, str) else moment
    if isinstance(moment, datetime):
        return moment.astimezone()
    return moment if isinstance(moment, date) else datetime.fromtimestamp(moment)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
templates.globals.update(ALERTS=ALERTS, today=date.today)
templates.filters.update(
    day=lambda moment: f"{_local(moment):%-d %b}" if moment else "",
    moment=lambda moment: f"{_local(moment):%a %-d %b, %H:%M}" if moment else "",
    readable=lambda trait: readable(Value(**trait) if trait else None),
    words=lambda name: name.replace("_", " "),
)


def report(here: Greenhouse) -> str:
    """One file that needs nothing else."""
    static = Path(__file__).with_name("static")
    return templates.get_template("report.html").render(
        report=True,
        now=time.time(),
        style=(static / "console.css").read_text("utf-8"),
        script=(static / "map.js").read_text("utf-8"),
        trait=here.main_trait(),
        map=here.map(here.main_trait(), time.time()),
        **outlook_of(here),
        patrols=patrols_of(here, 10),
        **summary_of(here),
    )


def summary_of(here: Greenhouse) -> dict[str, Any]:
    columns, alerts = here.standing().columns, here.alerts()
    return {
        "alerts": alerts,
        "growing": len(columns["missing"]) - sum(columns["missing"]),
        "crop_kilograms": np.nansum(np.array(columns["weight"], float)),
        "last_seen": max(columns["time"], default=None),
    }


def outlook_of(here: Greenhouse) -> dict[str, Any]:
    found = {"counts": here.counts(), "spots": here.hot_spots(), "spraying": here.prescription()}
    return found | {"forecast": here.forecast()}


def patrols_of(here: Greenhouse, limit: int) -> list[dict[str, Any]]:
    found = reading.patrols(here.store, limit)
    for one in (one for one in found if one["stops_done"] < one["stops"]):
        one["missed"] = [s for s in here.store.stops(one["patrol"]) if s["outcome"] != "done"]
    return found
