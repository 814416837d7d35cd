"""What every kind of training shares: its extra packages, and its card's record of it."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.model_card import DataSource


@contextmanager
def needing_torch() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"training a network needs {error.name}: pip install '.[train]'"
        ) from error


def provenance(names: Sequence[str], credits: Sequence[DataSource]) -> dict[str, Any]:
    sources = credits or [DataSource(name=name) for name in names]
    return {"data": tuple(sources), "command": shlex.join(["greenhouse", *sys.argv[1:]])}
