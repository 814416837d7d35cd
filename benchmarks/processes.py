"""What running processes cost."""

from collections.abc import Iterable
from pathlib import Path


def cpu_seconds(pids: Iterable[int]) -> float:
    tasks = (task for pid in pids for task in Path(f"/proc/{pid}/task").iterdir())
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def megabytes(pid: int, kind: str = "VmRSS") -> float:
    """By default all that is resident, with shared libraries counted in full."""
    status = Path(f"/proc/{pid}/status").read_text().partition(f"{kind}:")[2].split()
    return float(status[0]) / 1024 if status else 0.0
