"""Files and folders that appear whole or not at all, even across a power cut."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from greenhouse_inspector.core.errors import InputError, blaming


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


@contextmanager
def whole_file(path: Path, mode: int = 0o666, sync: bool = True) -> Iterator[Path]:
    """Yield a hidden file to write, which then takes the place of `path` and its permissions."""
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    with blaming(path):
        if target.exists() and not target.is_file():  # such as /dev/stdout
            yield path
            return
        try:
            partial.touch(mode)
            if target.exists():
                shutil.copymode(target, partial)
            yield partial
            if sync:
                _sync(partial)
            partial.replace(target)
        finally:
            with suppress(OSError):
                partial.unlink()


def refuse_existing(*paths: Path) -> None:
    for path in (path for path in paths if path.exists()):
        raise InputError(f"{path}: it exists already; move it away, or choose another name")


def remove_partial_folders(parent: Path) -> None:
    """Those that killed processes left."""
    for partial in parent.glob(".*.*"):
        named = re.fullmatch(r"\.\w{26}\.(\d+)", partial.name)
        if named and not Path("/proc", named[1]).exists():
            shutil.rmtree(partial, ignore_errors=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
