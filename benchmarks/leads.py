"""How well diary lines are understood, on model-labelled cases."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.measuring import Row, row
from greenhouse_inspector.records.leads.meaning import causes_in
from greenhouse_inspector.vision.sentences import SentenceEncoder

CASES = yaml.safe_load(Path(__file__).with_name("diary_cases.yaml").read_bytes())
_WORDS = {"hail": "hail", "frost": "frost", "rain": "wetness", "wet": "wetness", "hot": "heat"}
_WORDS |= {"heat": "heat", "spray": "missed_spray", "bee": "pollination", "water": "drought"}
_WORDS |= {"moth": "pests", "thin": "crop_load"}


def understood(lines: list[str]) -> list[set[str]]:
    return [causes.keys() - {"spray", "bloom"} for causes in causes_in(lines, SentenceEncoder())]


def run() -> Iterator[Row]:
    """The peer is a search for key words."""
    lines, truth = list(CASES["held_out"]), [set(causes) for causes in CASES["held_out"].values()]
    searched = [{cause for word, cause in _WORDS.items() if word in line.lower()} for line in lines]
    ours, peer = (_measures(found, truth) for found in (understood(lines), searched))
    for name, value in ours.items():
        yield row(f"{name}, {len(lines)} lines", value, "%", peer[name], more_is_better=True)


def _measures(found: list[set[str]], truth: list[set[str]]) -> dict[str, float]:
    right = sum(len(ours & true) for ours, true in zip(found, truth, strict=True))
    quiet = [not ours for ours, true in zip(found, truth, strict=True) if not true]
    return {
        "precision": 100 * right / sum(map(len, found)),
        "recall": 100 * right / sum(map(len, truth)),
        "denials and routine left alone": 100 * sum(quiet) / len(quiet),
    }
