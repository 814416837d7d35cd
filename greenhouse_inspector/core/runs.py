"""Hands a stream of frames to a crop's runs: one for each recording or patrol."""

from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.crop import Crop, Run, Step
from greenhouse_inspector.core.observation import Observation


class Runs:
    def __init__(self, crop: Crop) -> None:
        self._crop = crop
        self._run: Run | None = None
        self.name: str | None = None

    def add(self, frame: Frame, found: list[Observation]) -> Step:
        """A frame of another run ends this one. A lone photo is passed through."""
        if not (isinstance(frame, Capture) and frame.info.run):
            return Step(found, found)
        left = []
        if frame.info.run != self.name:
            left = self.finish()
            self._run, self.name = self._crop.run(), frame.info.run
        shown, settled = (self._run or Run()).add(frame, found)
        return Step(shown, left + settled)

    def finish(self) -> list[Observation]:
        run, self._run, self.name = self._run, None, None
        return run.finish() if run else []
