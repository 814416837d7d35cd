"""The markers node: a ball for each plant, and its name and weight, for RViz."""

from typing import Any

from geometry_msgs.msg import Pose, Vector3
from greenhouse_interfaces.msg import PhenotypeArray
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.findings import observations_of
from greenhouse_inspector.nodes.messages import point_of
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.nodes.running import run_node
from greenhouse_inspector.vision.overlay import headline

_GREEN, _RED = ColorRGBA(r=0.3, g=0.8, b=0.3, a=0.6), ColorRGBA(r=0.9, g=0.2, b=0.2, a=0.9)
_WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)


class MarkersNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("markers", **options)
        self._numbers: dict[str, int] = {}
        self._markers = self.create_publisher(MarkerArray, "markers", KEPT)
        self.create_subscription(PhenotypeArray, "phenotypes", self._mark, KEPT)

    def _mark(self, message: Any) -> None:
        markers = []
        for one in observations_of(message):
            size = one.traits.get("diameter")
            if not (one.slot and one.position and (size or "missing" in one.flags)):
                continue
            width, (x, y, z) = float(size.value) if size else 0.05, one.position
            common = {
                "header": Header(frame_id=one.frame),
                "id": self._numbers.setdefault(one.slot, len(self._numbers)),
            }
            markers += [
                Marker(
                    **common,
                    ns="plants",
                    type=Marker.SPHERE,
                    pose=Pose(position=point_of(one.position)),
                    scale=Vector3(x=width, y=width, z=0.6 * width),
                    color=_GREEN if size else _RED,
                ),
                Marker(
                    **common,
                    ns="labels",
                    type=Marker.TEXT_VIEW_FACING,
                    pose=Pose(position=point_of((x, y, z + 0.15))),
                    scale=Vector3(z=0.03),
                    color=_WHITE,
                    text=f"{one.slot}\n{headline(one) or 'missing'}",
                ),
            ]
        self._markers.publish(MarkerArray(markers=markers))


def main() -> None:
    run_node(MarkersNode)
