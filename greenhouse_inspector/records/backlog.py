"""The robot's captures that one crop has still to analyse."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from greenhouse_inspector.core.capture import CaptureInfo
from greenhouse_inspector.core.capture_files import read_info
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records import answers
from greenhouse_inspector.records.database import Database


class Backlog:
    """A crop that `follows` things must see a patrol from its first capture, in one order."""

    def __init__(self, workspace: Workspace, crop: str, follows: bool) -> None:
        self._workspace, self._crop, self._follows = workspace, crop, follows
        self._folder = workspace.captures.resolve()
        self._store: Database | None = None
        self._taken: set[str] = set()  # by this process, or by an earlier one
        self._noticed: set[str] | None = None
        self._patrols: dict[str, list[str]] = defaultdict(list)

    def holds(self, path: Path) -> bool:
        return path.parent == self._folder

    def overdue(self) -> list[Path]:
        """Oldest first. After the first look, a new capture has until the next to be announced."""
        names = set()
        with suppress(OSError):
            names = {name for name in os.listdir(self._folder) if name[0] != "."} - self._taken  # noqa: PTH208
        late, self._noticed = names if self._noticed is None else names & self._noticed, names
        if not (late and (store := self._opened())):
            return []
        self._taken |= late & answers.finished(store, self._crop, self._follows)
        late, folders = late - self._taken, []
        passed = answers.analysed_otherwise(store, self._crop) if late and self._follows else ()
        for name in sorted(late):
            if (info := self._info(name)) and info.patrol not in passed:
                folders.append(self._folder / name)
                self._file_under(info.patrol, name)
            else:
                self._taken.add(name)
        return folders

    def take(self, folder: Path, running: str | None) -> list[Path]:
        """What to analyse for a capture, while the crop's run is that of the patrol `running`."""
        if folder.name in self._taken:
            return []
        self._taken.add(folder.name)
        info = self._info(folder.name) if self._follows else None
        if not (info and info.patrol):
            return [folder]
        self._file_under(info.patrol, folder.name)
        if info.patrol == running:
            return [folder]
        earlier = []
        with suppress(InputError):
            if store := self._opened():
                earlier = answers.answered_in(store, self._crop, info.patrol)
        self._taken.update(names := dict.fromkeys(earlier + self._patrols[info.patrol]))
        return [self._folder / name for name in names if (self._folder / name).is_dir()]

    def pass_over(self, folder: Path) -> None:
        self._taken.add(folder.name)

    def _file_under(self, patrol: str | None, name: str) -> None:
        if self._follows and patrol:
            self._patrols[patrol].append(name)

    def _info(self, name: str) -> CaptureInfo | None:
        """None for what no robot took, such as a replayed video's frames."""
        if not (path := self._folder / name / "capture.json").exists():
            return None
        try:
            return info if (info := read_info(path)).robot else None
        except InputError:  # which the analysis will report
            return CaptureInfo()

    def _opened(self) -> Database | None:
        """With no store, nothing is being recorded, and so nothing is missing from it."""
        if not self._store and self._workspace.database.is_file():
            self._store = Database(self._workspace.database)
        return self._store
