"""The phenotyping node: `captures` in, `traits` out."""

from typing import Any

from greenhouse_interfaces.msg import PhenotypeArray

from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.nodes.analysis import AnalysisNode
from greenhouse_inspector.nodes.debugging import DebugViews
from greenhouse_inspector.nodes.findings import envelope_of, frames_of, phenotype_of
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.nodes.running import run_node


class PhenotypingNode(AnalysisNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("phenotyping", ("data", "overlays", "lettuce"), **options)
        self._crop = Measurer(self.settings.lettuce)
        self.get_logger().info(f"the segmenter runs on {self._crop.segmenter.session.provider}")
        self._views = DebugViews(self, self._crop.name)
        self.listen(self._crop.name, follows=False)
        self._traits = self.create_publisher(PhenotypeArray, "traits", KEPT)

    def analyse(self, file: Any) -> None:
        for frame in frames_of(file):
            observations = self._crop.measure(frame)
            message = envelope_of(frame, self._crop.name)
            message.phenotypes = [phenotype_of(one) for one in observations]
            self._traits.publish(message)
            self._views.show(frame, observations, message.header)
        self.health.say(None, **self._crop.facts())

    def refuse(self, file: Any, error: Any) -> None:
        self._traits.publish(error)


def main() -> None:
    run_node(PhenotypingNode)
