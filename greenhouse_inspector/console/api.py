"""The JSON API's questions, and its downloads."""

import time
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.background import BackgroundTask

from greenhouse_inspector.console.dependency import Here
from greenhouse_inspector.console.pictures import Kind, picture_of
from greenhouse_inspector.core.traits import Value
from greenhouse_inspector.records import reading
from greenhouse_inspector.records.export import export
from greenhouse_inspector.records.forecast import Forecast
from greenhouse_inspector.records.pictures import plant_cloud

router = APIRouter()
_NO_INTERVAL = {"low": None, "high": None}


class Measurement(BaseModel):
    """A plant's views on one patrol, merged. `place` and `round` are its key."""

    place: str
    round: str
    plant: str | None
    slot: str | None
    time: datetime
    robot: str | None
    patrol: str | None
    crop: str
    label: str
    capture: str
    index: int
    views: int
    position: tuple[float, float, float]
    flags: list[str]
    traits: dict[str, Value]


class Page(BaseModel):
    measurements: list[Measurement]
    since: int


class Alert(BaseModel):
    alert: str
    plant: str | None
    slot: str | None
    bench: str | None
    crop: str
    time: datetime


class PatrolSummary(BaseModel):
    patrol: str
    robot: str | None
    started: datetime | None
    stops: int
    stops_done: int
    slots_seen: int


class StopOutcome(BaseModel):
    stop: str
    outcome: str
    reason: str
    captures: list[str]


class Map(BaseModel):
    """One entry of each list is one plant. `value` is in `unit`, and an alert lists entries."""

    revision: int
    benches: dict[str, list[tuple[float, float]]]
    plant: list[str | None]
    slot: list[str | None]
    x: list[float]
    y: list[float]
    size: list[float | None]
    value: list[float | str | None]
    unit: str
    spots: list[tuple[float, float, float]]  # x, y and radius of each hot spot
    alerts: dict[str, list[int]]


@router.get("/measurements", response_model=Page)
def measurements(
    here: Here,
    since: Annotated[int, Query(ge=0, lt=2**62)] = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Any:
    """Those that are new or changed. Pass each answer's `since` to the next call."""
    found, reached = reading.changed_since(here.store, since, limit)
    for one in found:  # checking each against `Page` would take twice as long as reading it
        one["traits"] = {name: _NO_INTERVAL | trait for name, trait in one["traits"].items()}
    return Response(
        to_json({"measurements": found, "since": reached}), media_type="application/json"
    )


@router.get("/plant", response_model=list[Measurement])
def plant(here: Here, id: str) -> Any:
    """A plant's history, by its id or the slot in which it stands."""
    if not (name := reading.plant_named(here.store, id)):
        raise HTTPException(404, f"no plant or planted slot is named '{id}'")
    return reading.of_plant(here.store, name)


@router.get("/map", response_model=Map)
def greenhouse_map(here: Here, trait: str = "fresh_weight") -> Any:
    """Every standing plant, with one trait or `days_to_harvest`."""
    return Response(to_json(here.map(trait, time.time())), media_type="application/json")


@router.get("/alerts", response_model=list[Alert])
def alerts(here: Here) -> Any:
    return here.alerts()


@router.get("/forecast")
def forecast(here: Here) -> Forecast:
    return here.forecast()


@router.get("/patrols", response_model=list[PatrolSummary])
def patrols(here: Here, limit: Annotated[int, Query(ge=1, le=10_000)] = 100) -> Any:
    """Newest first."""
    return reading.patrols(here.store, limit)


@router.get("/patrols/{patrol}/stops", response_model=list[StopOutcome])
def stops(here: Here, patrol: str) -> Any:
    return here.store.stops(patrol)


@router.get("/export.{form}", response_class=FileResponse)
def table(
    here: Here,
    form: Literal["csv", "parquet"],
    patrol: str | None = None,
    long: bool = False,
    sightings: bool = False,
) -> Any:
    """As `greenhouse export` writes it."""
    folder = TemporaryDirectory()
    export(here.store, path := Path(folder.name, f"plants.{form}"), patrol, long, sightings)
    return FileResponse(path, filename=path.name, background=BackgroundTask(folder.cleanup))


@router.get("/cloud.ply", response_class=Response)
def cloud(here: Here, id: str) -> Any:
    """A plant's newest cloud."""
    named = {"Content-Disposition": 'attachment; filename="plant.ply"'}
    return Response(plant_cloud(here.store, here.workspace, id), 200, named, "model/ply")


@router.get("/pictures/{kind}.jpg", response_class=Response)
def picture(
    here: Here, kind: Kind, capture: str, crop: str, index: Annotated[int, Query(ge=0, lt=2**31)]
) -> Any:
    if not (content := picture_of(here.store, here.workspace, kind, capture, crop, index)):
        raise HTTPException(404, "this picture is not on the console's disk")
    return Response(content, media_type="image/jpeg")
