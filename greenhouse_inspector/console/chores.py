"""What the console does by itself: starts scheduled patrols, and sends alerts to a webhook."""

import threading
from collections.abc import Callable, Sequence
from datetime import datetime, time, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field, HttpUrl

from greenhouse_inspector.core.capture import new_id
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.settings import Settings, read_yaml, write_yaml
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.database import Row

_MOST_LATE = timedelta(minutes=10)  # a robot must not set off at a time that nobody expects
_NAMED_IN_TEXT = 10


class Schedule(Settings, defer_build=False):
    id: str = Field(default_factory=new_id)
    robot: str
    at: time
    weekdays: tuple[Annotated[int, Field(ge=0, le=6)], ...] = Field(min_length=1)  # Monday is 0
    mode: Literal["survey", "single"] = "survey"
    home: bool = True

    def is_due(self, after: datetime, now: datetime) -> bool:
        moments = {datetime.combine(day.date(), self.at, day.tzinfo) for day in (after, now)}
        return any(
            max(after, now - _MOST_LATE) < moment <= now and moment.weekday() in self.weekdays
            for moment in moments
        )


class Saved(Settings):
    format: Literal[1] = 1
    schedules: tuple[Schedule, ...] = ()
    webhook: HttpUrl | None = None
    sent: tuple[str, ...] = ()  # the standing alerts that the webhook has had


class Preferences:
    def __init__(self, workspace: Workspace) -> None:
        self._path, self._lock = workspace.console, threading.Lock()
        self.saved = read_yaml(Saved, self._path) if self._path.exists() else Saved()
        self.notes: dict[str, str] = {}  # how each schedule, and the webhook, last fared

    def change(self, changes: Callable[[Saved], dict[str, Any]]) -> None:
        with self._lock, blaming(self._path):
            saved = self.saved.model_copy(update=changes(self.saved))
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_yaml(saved, self._path, mode=0o600)  # a webhook's address is its password
            self.saved = saved


def send_alerts(preferences: Preferences, alerts: Sequence[Row]) -> None:
    """Each is sent once for as long as it stands, and again later if it could not be."""
    saved = preferences.saved
    standing = {f"{one['alert']} {one['plant'] or one['slot']}": one for one in alerts}
    sent = set(saved.sent)
    if not saved.webhook or standing.keys() == sent:
        return
    if new := [one for key, one in standing.items() if key not in sent]:
        named = ", ".join(
            f"{one['slot'] or one['plant']} {one['alert']}" for one in new[:_NAMED_IN_TEXT]
        )
        body = {"text": f"{len(new)} new greenhouse alerts: {named}", "alerts": new}
        import httpx  # slow to import, and a report has no need of it

        try:
            httpx.post(str(saved.webhook), json=body, timeout=10).raise_for_status()
        except httpx.HTTPStatusError as error:
            raise InputError(f"the webhook answered {error.response.status_code}") from error
        except httpx.HTTPError as error:
            raise InputError(f"the webhook cannot be reached: {error}") from error
        preferences.notes["webhook"] = f"{datetime.now():%a %H:%M}: sent {len(new)} alerts"
    preferences.change(lambda _: {"sent": tuple(standing)})
