"""The page and the API for counts, hot spots and spray volumes."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from greenhouse_inspector.console.dependency import Here
from greenhouse_inspector.console.pages import page
from greenhouse_inspector.records.findings import slots_to_revisit
from greenhouse_inspector.records.spraying import write_prescription

router = APIRouter()


class Count(BaseModel):
    crop: str
    row: str
    kind: str
    count: int
    time: datetime | None


class HotSpot(BaseModel):
    """`crop`, `capture` and `index` are of its surest finding."""

    x: float
    y: float
    radius: float
    slots: list[str]
    findings: int
    kinds: dict[str, int]
    time: datetime | None
    crop: str
    capture: str
    index: int


@router.get("/findings", include_in_schema=False)
def findings(here: Here) -> Response:
    spots = here.hot_spots()
    return page(
        "findings",
        counts=here.counts(),
        spots=spots,
        revisit=slots_to_revisit(spots),
        spraying=here.prescription(),
        robots=list(here.robots),
    )


@router.get("/api/counts", response_model=list[Count])
def counts(here: Here) -> Any:
    """For each crop and row, of the last patrol that found anything there."""
    return here.counts()


@router.get("/api/hot-spots", response_model=list[HotSpot])
def hot_spots(here: Here) -> Any:
    return here.hot_spots()


@router.get("/api/prescription.csv", response_class=Response)
def prescription(here: Here) -> Any:
    with TemporaryDirectory() as folder:
        write_prescription(here.prescription(), path := Path(folder, "spray.csv"))
        return Response(path.read_bytes(), media_type="text/csv")
