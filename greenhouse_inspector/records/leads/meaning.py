"""What an entry says happened. A model finds its subject, and rules whether it is denied."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from pydantic import RootModel

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.resources import resource
from greenhouse_inspector.core.settings import Settings, read_yaml

Encode = Callable[[Sequence[str]], Array]

_LEAST_LIKENESS = 0.42
_WORD_BONUS = 0.2


class _Subject(Settings):
    words: list[str]
    examples: list[str]


def _any_of(*words: str) -> re.Pattern[str]:
    return re.compile(
        rf"\b(?:{'|'.join(' '.join(words).split())})\b".replace("_", " "), re.IGNORECASE
    )


_JOINING = _any_of("but however although though so because then and(?=_no)")
_CLAUSES = re.compile(rf"[;!?]|[.,](?!\d)|\s[-\u2013\u2014]\s|{_JOINING.pattern}", re.IGNORECASE)
_DENIAL = _any_of(
    r"no not zero(?=_[a-z]) barely hardly none never without nothing neither nor free spared",
    r"escaped avoided \w+n['\u2019]t",
    "missed_us passed_us above_zero above_freezing",
)
_ONLY_FEARED = _any_of(
    r"forecast\w* warning expected predicted likely possible risk might in_case if worried",
    "last_year last_season",
)
_LEFT_UNDONE = _any_of(
    r"miss\w* skip\w* postpon\w* delay\w* cancel\w* late overdue broke\w* fail\w* forg[eo]t\w*",
    "unsprayed unable ran_out washed_off put_off called_off too_wet too_windy too_cold",
)
_BARE_DENIAL = re.compile(r"(\w+ ){0,2}(none|nothing|not here)( \w+){0,2}")
_STILL_WET = re.compile(
    r"\b(never|not|n['\u2019]t) (?:really |fully )?(dr(?:y|ied)|stop\w*|let up)\b"
)


def causes_in(texts: Sequence[str], encode: Encode) -> list[dict[str, float]]:
    """For each text, what it says did happen, and how surely."""
    clauses = [
        [part.strip().lower() for part in _CLAUSES.split(text) if re.search(r"[^\W\d]", part)]
        for text in texts
    ]
    if not (distinct := sorted({clause for some in clauses for clause in some})):
        return [{} for _ in texts]
    nearest = dict(zip(distinct, _subjects(distinct, encode), strict=True))
    found: list[dict[str, float]] = []
    for some in clauses:
        causes: dict[str, float] = {}
        found.append(causes)
        denied = set()
        for before, clause in pairwise(["", *some]):
            subject, like = nearest[clause]
            if before and _BARE_DENIAL.fullmatch(clause):
                denied.add(nearest[before][0])
            if subject == "other" or like < _LEAST_LIKENESS:
                continue
            if cause := _happened(subject, clause):
                causes[cause] = max(causes.get(cause, 0), min(like + 0.15, 1))
            elif _DENIAL.search(clause) and "damage" not in clause:
                denied.add(subject)
        for subject in denied:  # as in "thunder and hail about, but no hail here"
            causes.pop(subject, None)
    return found


def _subjects(clauses: Sequence[str], encode: Encode) -> list[tuple[str, float]]:
    subjects = read_yaml(RootModel[dict[str, _Subject]], resource("config/causes.yaml")).root
    said, likeness = encode(clauses), []
    for subject in subjects.values():
        named = re.compile(rf"\b({'|'.join(subject.words)})")
        nearest = (said @ encode(subject.examples).T).max(axis=1)
        likeness.append(nearest + [_WORD_BONUS * bool(named.search(one)) for one in clauses])
    names = list(subjects)
    return [(names[row.argmax()], float(row.max())) for row in np.transpose(likeness)]


def _happened(subject: str, clause: str) -> str | None:
    denied, undone = (
        bool(_DENIAL.search(_STILL_WET.sub("", clause))),
        bool(_LEFT_UNDONE.search(clause)),
    )
    if _ONLY_FEARED.search(clause):
        return None
    if subject == "spray":  # here it is the denial that counts, unless that is of having missed one
        return "missed_spray" if denied != undone else "spray"
    if subject == "good_pollination":
        return "pollination" if denied or undone else None
    if subject == "crop_load" and "thin" in clause and "too many" not in clause:
        return subject if denied or undone else None
    if denied and re.search(r"\b(bees?|irrigat\w*|water\w*)\b", clause) and "stress" not in clause:
        return subject if subject in ("pollination", "drought") and not undone else None
    if denied and subject == "wetness" and re.search(r"\bno rain\b.*\b(weeks|month)", clause):
        return "drought"
    return None if denied else subject
