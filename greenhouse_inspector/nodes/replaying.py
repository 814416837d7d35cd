"""Sends files through a running graph, and gathers the answers."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

from greenhouse_interfaces.msg import CaptureFile, PhenotypeArray

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.nodes.findings import observations_of
from greenhouse_inspector.nodes.operator import Operator
from greenhouse_inspector.nodes.qos import KEPT

_ANALYSIS_SECONDS = 60
_IN_FLIGHT = 16
_DISCOVERY_SECONDS = 1.0  # for the other crops' nodes to be heard of too


def replay(
    node: Operator, files: Iterable[tuple[Path, str]], cloud_elevation_deg: float
) -> Iterator[list[Observation] | InputError]:
    """Announce each file on `captures`, and yield what comes back on `phenotypes`.

    Each comes with the name of the recording that it is a frame of, if it is one.
    """
    answers = node.collect(PhenotypeArray, "phenotypes", KEPT.depth)
    captures = node.on_executor(lambda: node.create_publisher(CaptureFile, "captures", KEPT))
    name = node.resolve_topic_name
    node.wait(
        lambda: captures.get_subscription_count() > 0,
        f"nothing subscribed to {name('captures')}; start the nodes with 'greenhouse up'",
    )
    node.wait(
        lambda: node.count_publishers(name("phenotypes")) > 0,
        f"nothing offered {name('phenotypes')}",
    )
    time.sleep(_DISCOVERY_SECONDS)
    sent: list[str] = []
    answered: Counter[str] = Counter()  # by each crop, which answers in order

    def done() -> int:
        """A crop that is heard of only now still gets every file, and is waited for."""
        # By name, since a killed node's publisher is listed beside its successor's for a while.
        crops = max(
            len({p.node_name for p in node.get_publishers_info_by_topic(name("phenotypes"))}), 1
        )
        return min(answered.values()) if len(answered) >= crops else 0

    def receive(most_left: int) -> Iterator[list[Observation] | InputError]:
        while len(sent) - (first := done()) > most_left:
            node.wait(
                lambda first=first: bool(answers) or done() > first,  # type: ignore[misc]
                f"no result for {sent[first]} came on {name('phenotypes')}",
                timeout=_ANALYSIS_SECONDS,
            )
            if not answers:
                continue
            answer = answers.popleft()
            answered[answer.crop] += answer.source in sent[answered[answer.crop] :][:1]
            if answer.source in ours:  # a crop may record a thing some frames after seeing it
                yield InputError(answer.error) if answer.error else observations_of(answer)

    ours: set[str] = set()
    for (path, recording), following in pairwise(chain(files, [(Path(), None)])):
        sent.append(str(path.absolute()))
        ours.add(sent[-1])
        last = following[1] != recording
        captures.publish(
            CaptureFile(
                path=sent[-1],
                cloud_elevation_deg=cloud_elevation_deg,
                recording=recording,
                last=last,
            )
        )
        yield from receive(_IN_FLIGHT)
    yield from receive(0)
