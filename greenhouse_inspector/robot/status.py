"""What a patrol says of itself."""

from dataclasses import dataclass

RUNNING = "a patrol is already running; cancel it first"
AT_REST = ("idle", "finished", "failed", "cancelled")


@dataclass(frozen=True)
class Status:
    patrol: str
    state: str
    stop: str
    reason: str
    stops: int
    stops_done: int
    stops_failed: int
    seconds_left: float  # 0 until a stop has shown how long one takes
