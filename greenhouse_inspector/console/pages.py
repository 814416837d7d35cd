"""The console's pages."""

import csv
import io
import time
from datetime import date
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from greenhouse_inspector.console.charts import growth_chart
from greenhouse_inspector.console.dependency import Here
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.guard import COOKIE
from greenhouse_inspector.console.rendering import (
    outlook_of,
    patrols_of,
    report,
    summary_of,
    templates,
)
from greenhouse_inspector.core.site import split_slot
from greenhouse_inspector.records import reading
from greenhouse_inspector.records.export import as_text
from greenhouse_inspector.records.forecast import cohorts
from greenhouse_inspector.records.growth import DAY
from greenhouse_inspector.records.pictures import capture_folder, days_of_disk, sighting
from greenhouse_inspector.records.schema import plants

router = APIRouter()
_PICK_DAYS = 2
Count = Annotated[int, Query(ge=8, le=200)]


def page(name: str, status: int = 200, /, **context: object) -> HTMLResponse:
    return HTMLResponse(templates.get_template(f"{name}.html").render(page=name, **context), status)


@router.get("/")
def greenhouse(here: Here) -> Response:
    return page(
        "greenhouse", robots=list(here.robots), traits=list(here.units()), main=here.main_trait()
    )


@router.get("/summary")
def summary(here: Here) -> Response:
    """The front page fetches this and `outlook` after the map, and again as results come in."""
    return page("summary", disk=days_of_disk(here.store, here.workspace), **summary_of(here))


@router.get("/outlook")
def outlook(here: Here) -> Response:
    return page("outlook", **outlook_of(here))


@router.get("/plant")
def plant(here: Here, id: str, at: str | None = None) -> Response:
    if not (name := reading.plant_named(here.store, id.strip())):
        return page("problem", 404, cause=f"No plant or planted slot is named '{id}'.")
    history = reading.of_plant(here.store, name)
    seen = [one for one in history if one["traits"]] or history
    shown = next((one for one in seen if one["round"] == at), seen[-1])
    best = sighting(here.store, shown["capture"], shown["crop"], shown["index"])
    now = here.store.rows(plants.select().where(plants.c.lineage == history[-1]["place"]))
    standing = next((one for one in now if one["plant"] == name), None)
    alerts, cohort, member = [], None, None
    if standing:
        peers = reading.Standing(here.store, plants.c.cohort == standing["cohort"])
        alerts = peers.alerts_of(peers.columns["lineage"].index(standing["lineage"]))
        for found in cohorts(here.store, here.benches(), standing["cohort"]):
            if standing["lineage"] in (members := [one["lineage"] for one in found.members]):
                cohort, member = found, members.index(standing["lineage"])
    return page(
        "plant",
        name=name,
        declared=reading.declared_traits(shown["crop"]),
        standing=standing,
        history=history,
        shown=shown,
        pictured=bool(best and best.box and capture_folder(here.workspace, best)),
        alerts=alerts,
        target=cohort and cohort.target,
        ready=cohort and cohort.day(member),
        chart=growth_chart(history, cohort, member),
    )


@router.get("/harvest")
def harvest(here: Here) -> Response:
    events = here.store.events()[:50]
    return page("harvest", forecast=here.forecast(), benches=here.benches(), events=events)


@router.get("/alerts")
def alerts(here: Here) -> Response:
    return page("alerts", alerts=here.alerts(), preferences=here.preferences)


@router.get("/patrols")
def patrols(here: Here) -> Response:
    found, robots = patrols_of(here, 100), list(here.robots)
    return page("patrols", patrols=found, robots=robots, preferences=here.preferences)


@router.get("/report.html")
def download_report(here: Here) -> Response:
    return HTMLResponse(report(here), 200, {"Content-Disposition": "attachment"})


def _picks(here: Greenhouse, count: int) -> list[tuple[str, int, int, str]]:
    """Bench, row, column and slot of lately weighed plants, spread from light to heavy."""
    columns, since = here.standing().columns, time.time() - _PICK_DAYS * DAY
    rows = zip(columns["weight"], columns["slot"], columns["time"], strict=True)
    ranked = sorted(
        (weight, slot) for weight, slot, seen in rows if weight and slot and seen > since
    )
    spread = np.linspace(0, len(ranked) - 1, min(count, len(ranked))).round().astype(int)
    slots = [ranked[index][1] for index in spread]
    return sorted((*parts, slot) for slot in slots if (parts := split_slot(slot)))


@router.get("/calibration")
def calibration(here: Here, count: Count = 24) -> Response:
    last = here.workspace.calibration()
    return page(
        "calibration",
        picks=_picks(here, count),
        count=count,
        benches=here.benches(),
        last=last and last.stat().st_mtime,
    )


@router.get("/pick-list.csv")
def pick_list(here: Here, count: Count = 24) -> Response:
    rows = [[as_text(slot), date.today(), ""] for *_, slot in _picks(here, count)]
    csv.writer(text := io.StringIO()).writerows([["plant", "date", "weight (g)"], *rows])
    return Response(text.getvalue().encode("utf-8-sig"), media_type="text/csv")


@router.get("/login")
def login_form() -> Response:
    return page("login")


@router.post("/login")
def login(request: Request, token: Annotated[str, Form()]) -> Response:
    if not (guard := request.app.state.guard).admits(token):
        return page("login", 401, wrong=True)
    response = RedirectResponse("/", 303)
    response.set_cookie(COOKIE, guard.cookie, 30 * int(DAY), httponly=True, samesite="lax")
    return response
