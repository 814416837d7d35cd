"""Errors that people read as one line, not as a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """A file, topic or setting cannot be used. The message names it and the cause."""


@contextmanager
def blaming(source: object, *kinds: type[Exception]) -> Iterator[None]:
    """Name `source` in any InputError, OSError or error of `kinds` raised inside."""
    caught: tuple[type[Exception], ...] = (InputError, OSError, *kinds)
    try:
        yield
    except caught as error:
        cause = " ".join((getattr(error, "strerror", None) or str(error)).split())
        named = cause.startswith(str(source))
        raise InputError(cause if named else f"{source}: {cause}") from error
