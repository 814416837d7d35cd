"""Folders that appear whole or not at all, even across a power cut."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from greenhouse_inspector.core.errors import blaming


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """Yield a hidden folder to fill, and rename it to `folder` once it is on disk."""
    partial = folder.with_name(f".{folder.name}.{os.getpid()}")
    with blaming(folder):
        try:
            partial.mkdir(parents=True, exist_ok=True)
            yield partial
            for path in (*partial.iterdir(), partial):
                _sync(path)
            partial.rename(folder)
            _sync(folder.parent)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
