"""Runs the command as a user would."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GREENHOUSE = [sys.executable, "-m", "greenhouse_inspector"]


def greenhouse(*arguments, command=GREENHOUSE, **options):
    return subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options
    )


def records(result, status=0):
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]
