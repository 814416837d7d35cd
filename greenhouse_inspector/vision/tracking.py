"""Follows things through a video or a patrol, so that each is recorded once."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.crop import Run, Step
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.traits import Trait, Value
from greenhouse_inspector.vision.detection import shared_areas
from greenhouse_inspector.vision.matching import match_positions
from greenhouse_inspector.vision.motion import Motion

SIGHTINGS = Trait("sightings", "1", (1, 1e9), "frames of the video or patrol that it was seen in")
_PATIENCE, _PLACED_PATIENCE = 60, 200  # frames for which a track waits to be seen again
_LONGEST_WAIT = timedelta(seconds=5)  # so that a camera that stands still gives records too
_LEFT_BEHIND = 5.0  # metres
_FEWEST_SIGHTINGS = 3
_LEAST_SEEN = 0.5  # of the frames in which it was in full view
_LEAST_OVERLAP = 0.3
_KEPT_VIEWS = 24


@dataclass
class _Track:
    serial: int
    box: Array
    place: Array | None = None
    number: int | None = None  # once it is sure to be something
    views: list[Observation] = field(default_factory=list)
    since: datetime | None = None
    votes: Counter[str] = field(default_factory=Counter)
    sightings: int = 0
    in_view: int = 0
    unseen_for: int = 0
    recorded: bool = False


class Follower(Run):
    """In a video it follows the picture's motion. Between captures it goes by map positions.

    `conclude` draws a record's label and flags from its merged traits. Where pictures overlap,
    a thing that was seen in just one of them must have scored `lone_score`.
    """

    def __init__(
        self,
        same_within: float,
        conclude: Callable[[Observation], Observation] = lambda one: one,
        lone_score: float = 0.0,
    ) -> None:
        self._same_within, self._conclude = same_within, conclude
        self._lone_score = lone_score
        self._tracks: list[_Track] = []
        self._motion, self._frames, self._continuous = Motion(), 0, False
        self._serials, self._numbers = count(), count(1)

    def add(self, frame: Capture, found: list[Observation]) -> Step:
        self._frames, self._continuous = self._frames + 1, bool(frame.info.recording)
        pose = frame.info.pose
        placed = {
            i: np.array(one.position)
            for i, one in enumerate(found)
            if pose and one.position and one.frame == pose.frame
        }
        pairs = self._by_picture(frame, found) if self._continuous else {}
        shift = self._by_place(placed, pairs)
        for track in self._tracks:
            track.unseen_for += 1
        shown, settled = [], []
        for index, one in enumerate(found):
            if not (self._continuous or index in placed):
                shown.append(one)
                settled.append(replace(one, flags=(*one.flags, "not_followed")))
                continue
            if index not in pairs and (
                _is_part_of_another(one, found)
                if self._continuous
                else self._is_taken(placed[index] + shift)
            ):
                continue
            if index not in pairs:
                pairs[index] = _Track(next(self._serials), np.zeros(4), in_view=1)
                self._tracks.append(pairs[index])
            track = pairs[index]
            track.place = placed[index] + shift if index in placed else track.place
            self._note(track, one)
            shown.append(replace(one, track=track.number, label=track.votes.most_common(1)[0][0]))
        over = [track for track in self._tracks if self._is_over(track, frame)]
        self._tracks = [track for track in self._tracks if not self._is_over(track, frame)]
        if self._continuous and (now := frame.info.time):
            over += [t for t in self._tracks if t.number and now - (t.since or now) > _LONGEST_WAIT]
        return Step(shown, settled + self._records(over))

    def finish(self) -> list[Observation]:
        left, self._tracks = self._tracks, []
        return self._records(left)

    def _by_picture(self, frame: Capture, found: Sequence[Observation]) -> dict[int, _Track]:
        boxes = np.array([track.box for track in self._tracks]).reshape(-1, 4)
        boxes += np.tile(self._motion.shifts(frame.color, boxes), 2)
        shown = np.clip(boxes, 0, np.tile(frame.color.shape[1::-1], 2))
        for track, box, part in zip(self._tracks, boxes, shown, strict=True):
            track.box = box
            track.in_view += bool((box == part).all())
        seen = np.array([one.box for one in found], float).reshape(-1, 4)
        shared = shared_areas(seen, shown)
        new, old = (np.prod(some[:, 2:] - some[:, :2], axis=1) for some in (seen, shown))
        overlap = shared / (new[:, None] + old - shared + 1e-9)
        # A thing that comes out from behind a leaf or the picture's edge outgrows its box.
        near = (shared > _LEAST_OVERLAP * np.minimum.outer(new, old)) & (overlap > 0.1)
        worth = overlap + [0.2 * (track.number is not None) for track in self._tracks]
        pairs: dict[int, _Track] = {}
        taken = set()
        for index, other in sorted(np.argwhere(near).tolist(), key=lambda p: -worth[tuple(p)]):
            if index not in pairs and other not in taken:
                pairs[index] = self._tracks[other]
                taken.add(other)
        return pairs

    def _by_place(self, placed: dict[int, Array], pairs: dict[int, _Track]) -> Array:
        """Adds to `pairs`, and returns how far the robot was from where it believed."""
        taken = {track.serial for track in pairs.values()}
        known = [t for t in self._tracks if t.place is not None and t.serial not in taken]
        seen = [index for index in placed if index not in pairs]
        if not (seen and known):
            return np.zeros(3)
        places = np.array([placed[index] for index in seen]), np.array([t.place for t in known])
        matches, shift = match_positions(*places, self._same_within)
        for index, match in zip(seen, matches, strict=True):
            if match is not None:
                pairs[index] = known[match]
        return shift

    def _is_taken(self, place: Array) -> bool:
        """As when a leaf cuts one fruit into two boxes."""
        known = np.reshape(
            [track.place for track in self._tracks if track.place is not None], (-1, 3)
        )
        return bool((np.linalg.norm(known - place, axis=1) < self._same_within).any())

    def _note(self, track: _Track, one: Observation) -> None:
        track.box, track.unseen_for = np.array(one.box, float), 0
        track.sightings += 1
        track.since = track.since or one.time
        track.votes[one.label] += (one.score or 1) * (0.3 if "cut_off" in one.flags else 1)  # type: ignore[assignment]
        track.views.append(replace(one, instance=None, points=None))
        track.views = sorted(track.views, key=_quality, reverse=True)[:_KEPT_VIEWS]
        if track.number is None and (not self._continuous or track.sightings >= _FEWEST_SIGHTINGS):
            track.number = next(self._numbers)

    def _is_over(self, track: _Track, frame: Capture) -> bool:
        if track.place is None or not frame.info.pose or (self._continuous and not track.number):
            return track.unseen_for > (_PATIENCE if track.number else 8)
        behind = np.linalg.norm(track.place - frame.info.pose.position) > _LEFT_BEHIND
        return bool(track.unseen_for > _PLACED_PATIENCE or (behind and track.unseen_for > 8))

    def _records(self, tracks: Sequence[_Track]) -> list[Observation]:
        records = []
        for track in (track for track in tracks if not track.recorded):
            if not track.number and track.sightings == self._frames:  # a very short video
                track.number = next(self._numbers)
            if (
                track.sightings == 1 < self._frames
                and (track.views[0].score or 1) < self._lone_score
            ):
                continue
            if track.number and track.sightings >= _LEAST_SEEN * min(track.in_view, _PATIENCE):
                records.append(self._conclude(_merged(track)))
                track.recorded = True
        return records


def _is_part_of_another(one: Observation, found: Sequence[Observation]) -> bool:
    """A second box on one thing would otherwise grow into a second track."""
    surer = [other.box for other in found if (other.score or 0) > (one.score or 0)]
    boxes = np.array([one.box, *surer], float)
    areas = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)
    return bool((shared_areas(boxes[:1], boxes[1:]) > 0.65 * np.minimum(areas[0], areas[1:])).any())


def _quality(one: Observation) -> tuple[int, float]:
    return len(one.traits), (one.score or 1) * one.features.get("quality", 1)


def _merged(track: _Track) -> Observation:
    """The best view, with the median of the good views' numbers."""
    best, traits = track.views[0], {}
    good = [v for v in track.views if _quality(v)[1] >= 0.6 * _quality(best)[1]]
    for name, trait in best.traits.items():
        values = [view.traits[name].value for view in good if name in view.traits]
        usual = trait.value if isinstance(trait.value, str) else float(np.median(values))  # type: ignore[arg-type]
        traits[name] = Value(usual, trait.unit)
    traits[SIGHTINGS.name] = Value(float(track.sightings), SIGHTINGS.unit)
    return replace(best, label=track.votes.most_common(1)[0][0], track=track.number, traits=traits)
