"""Tells pictures taken after a moment from older ones, on a clock that may stop or jump back."""

from collections.abc import Callable

_CLOCK_SKEW = 0.25


class Moment:
    """`delay` seconds from now. If the clock is reset, the wait starts again."""

    def __init__(self, clock: Callable[[], float], delay: float = 0.0) -> None:
        self._clock, self._delay = clock, delay
        self._start = self._latest = clock()

    def has_come(self) -> bool:
        return self._now() >= self._start + self._delay

    def precedes(self, stamp: float) -> bool:
        """A stamp from the future belongs to the time before a reset."""
        now = self._now()
        return self._start + self._delay <= stamp <= now + _CLOCK_SKEW

    def _now(self) -> float:
        now = self._clock()
        # A simulated clock reads zero until its first message.
        if now < self._latest or self._latest == 0:
            self._start = now
        self._latest = now
        return now
