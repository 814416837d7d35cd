"""The JSON API's commands: the robots, their schedule, bench events and calibration."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, HttpUrl

from greenhouse_inspector.console.chores import Schedule
from greenhouse_inspector.console.dependency import Here
from greenhouse_inspector.console.greenhouse import Greenhouse, Robot
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.settings import Settings, unknown_name
from greenhouse_inspector.records.events import Event
from greenhouse_inspector.robot.orders import Orders
from greenhouse_inspector.robot.patrol import Whereabouts

router = APIRouter()


class Live(BaseModel):
    revision: int  # of the store, which grows whenever it changes
    robots: dict[str, Whereabouts]


class Webhook(Settings, defer_build=False):
    url: HttpUrl | None = None


class Answer(BaseModel):
    message: str


def robot_named(greenhouse: Greenhouse, name: str) -> Robot:
    if not greenhouse.robots:
        raise InputError("the console runs without ROS 2, so it reaches no robot")
    if name not in greenhouse.robots:
        raise InputError(unknown_name("robot", name, list(greenhouse.robots)))
    return greenhouse.robots[name]


@router.get("/robots")
def robots(here: Here) -> Live:
    whereabouts = {name: robot.whereabouts() for name, robot in here.robots.items()}
    return Live(revision=here.store.revision(), robots=whereabouts)


@router.post("/robots/{name:path}/start", status_code=204)
def start(here: Here, name: str, orders: Orders) -> None:
    robot_named(here, name).start(orders)


@router.post("/robots/{name:path}/{command}", status_code=204)
def obey(
    here: Here, name: str, command: Literal["pause", "resume", "cancel", "halt", "clear"]
) -> None:
    """`halt` latches the emergency stop, and `clear` lifts it."""
    robot_named(here, name).obey(command)


@router.get("/schedules")
def schedules(here: Here) -> tuple[Schedule, ...]:
    return here.preferences.saved.schedules


@router.post("/schedules", status_code=201)
def add_schedule(here: Here, schedule: Schedule) -> Schedule:
    """Times are those of the console's clock, and it must be running then."""
    robot_named(here, schedule.robot)
    here.preferences.change(lambda saved: {"schedules": (*saved.schedules, schedule)})
    return schedule


@router.delete("/schedules/{id}", status_code=204)
def remove_schedule(here: Here, id: str) -> None:
    here.preferences.change(
        lambda saved: {"schedules": tuple(one for one in saved.schedules if one.id != id)}
    )


@router.put("/webhook", status_code=204)
def set_webhook(here: Here, webhook: Webhook) -> None:
    """New alerts are posted there as JSON, with `text` and `alerts`."""
    here.preferences.change(lambda _: {"webhook": webhook.url, "sent": ()})


@router.get("/events")
def events(here: Here) -> list[Event]:
    return here.store.events()


@router.post("/events", status_code=201)
def declare(here: Here, event: Event) -> Event:
    """Record a harvest, a replanting, or rafts or gutters moving along a bench."""
    return here.store.declare(event)


@router.delete("/events/{id}", status_code=204)
def undo(here: Here, id: str) -> None:
    here.store.undo(id)


@router.post("/calibration", response_model=Answer)
def calibrate(here: Here, sheet: UploadFile) -> Any:
    """Upload weighed plants. If the model gains, stored patrols are weighed again."""
    from greenhouse_inspector.training import site_weights  # scikit-learn is slow to import

    suffix = "".join(filter(str.isalpha, Path(sheet.filename or "").suffix[:6]))
    with TemporaryDirectory() as folder:
        with (path := Path(folder, f"weights.{suffix}")).open("wb") as file:
            shutil.copyfileobj(sheet.file, file)
        try:
            result = site_weights.adopt(path, here.store, here.workspace)
        except InputError as error:
            raise InputError(str(error).replace(str(path), sheet.filename or "")) from error
    site_weights.recompute(here.store, here.workspace)
    before, after = (result.scores[when] for when in ("before", "after"))
    verdict = "Adopted" if result.adopted else "No better, so the weights stay as they are"
    lines = [
        f"{verdict}. On {after['n']} plants, each left out of the fit, the error goes from "
        f"{before['rmse']:.0f} g to {after['rmse']:.0f} g.",
        *(f"Left out: {problem}." for problem in result.problems),
    ]
    return {"message": "\n".join(lines)}
