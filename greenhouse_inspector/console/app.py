"""The console as one web application, with its chores running beside it."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from greenhouse_inspector.console import api, controls, findings, pages
from greenhouse_inspector.console.chores import send_alerts
from greenhouse_inspector.console.greenhouse import Greenhouse
from greenhouse_inspector.console.guard import Guard
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.settings import describe_error
from greenhouse_inspector.robot.faults import NoAnswer
from greenhouse_inspector.robot.orders import Orders

_CHORE_SECONDS = 15


class Chores:
    def __init__(self, greenhouse: Greenhouse, now: datetime) -> None:
        self._greenhouse, self._checked, self._revision = greenhouse, now, -1

    def do(self, now: datetime) -> None:
        greenhouse, preferences = self._greenhouse, self._greenhouse.preferences
        for schedule in preferences.saved.schedules:
            if schedule.is_due(self._checked, now):
                try:
                    robot = controls.robot_named(greenhouse, schedule.robot)
                    robot.start(Orders(mode=schedule.mode, home=schedule.home))
                    result = "started"
                except (InputError, NoAnswer) as error:
                    result = f"did not start: {error}"
                preferences.notes[schedule.id] = f"{now:%a %H:%M}: {result}"
        self._checked = max(self._checked, now)  # when the clock goes back, nothing runs twice
        try:
            before, self._revision = self._revision, greenhouse.store.revision()
            if preferences.saved.webhook and before == self._revision:  # not in mid-patrol
                send_alerts(preferences, greenhouse.alerts())
        except InputError as error:
            preferences.notes["webhook"] = f"{now:%a %H:%M}: {error}"


def make_app(greenhouse: Greenhouse, guard: Guard) -> FastAPI:
    @asynccontextmanager
    async def doing_chores(_: FastAPI) -> AsyncIterator[None]:
        chores, closed = Chores(greenhouse, datetime.now()), threading.Event()

        def keep_doing() -> None:
            while not closed.wait(_CHORE_SECONDS):
                chores.do(datetime.now())

        gc.freeze()  # so that collections pass over all that was imported
        threading.Thread(target=keep_doing, daemon=True).start()
        yield
        closed.set()

    app = FastAPI(
        title="Greenhouse Inspector",
        description="Values are SI unless they name a unit. Send the token as a Bearer header.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two load their scripts from the internet
        redoc_url=None,
        lifespan=doing_chores,
    )
    app.state.greenhouse, app.state.guard = greenhouse, guard
    app.middleware("http")(guard)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(api.router, prefix="/api")
    app.include_router(controls.router, prefix="/api")
    app.include_router(findings.router)
    app.include_router(pages.router, include_in_schema=False)
    for kind in (InputError, NoAnswer, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, cause = 503 if isinstance(error, NoAnswer) else 400, str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, cause = 422, describe_error(first | {"loc": first["loc"][1:]})
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": cause}, status)
    return pages.page("problem", status, cause=cause)
