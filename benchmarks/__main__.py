"""`python -m benchmarks NAME [--json]`."""

import argparse
import os
from importlib import import_module

# As the command and the nodes do. PyTorch and Open3D have their own threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
from greenhouse_inspector.cli.output import emit, print_table

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument(
    "name",
    choices=[
        "lettuce",
        "commands",
        "scaling",
        "nodes",
        "geometry",
        "aiming",
        "survey",
        "forecast",
        "records",
        "canopy",
        "orchard",
        "strawberry",
        "pests",
        "apple",
        "leads",
        "text",
    ],
)
parser.add_argument("--json", action="store_true", help="one line for each comparison")
arguments = parser.parse_args()
rows = import_module(f"benchmarks.{arguments.name}").run()
if arguments.json:
    for row in rows:
        emit(row)
else:
    print_table(["name", "ours", "peer", "unit", "ratio"], [list(row.values()) for row in rows])
