"""One thing that `greenhouse doctor` looks at."""

from collections.abc import Callable
from typing import NamedTuple

from greenhouse_inspector.core.errors import InputError


class Check(NamedTuple):
    name: str
    run: Callable[[], str]  # says what it found, or raises InputError
    fix: str
    absent: bool = False  # an optional part that is not fitted

    def finding(self) -> dict[str, str]:
        try:
            state, found = ("absent", "optional") if self.absent else ("ok", self.run())
        except InputError as error:
            state, found = "fault", str(error)
        return {
            "check": self.name,
            "state": state,
            "found": found,
            "fix": self.fix * (state == "fault"),
        }
