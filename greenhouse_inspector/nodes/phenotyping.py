"""The phenotyping node: `captures` in, `traits` out."""

from typing import Any

from greenhouse_interfaces.msg import CaptureFile, PhenotypeArray

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.nodes.base import KEPT, BaseNode, run_node
from greenhouse_inspector.nodes.debugging import DebugViews
from greenhouse_inspector.nodes.messages import envelope_of, frames_of, phenotype_of


class PhenotypingNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("phenotyping", ("data", "overlays", "lettuce"), **options)
        self._crop = Measurer(self.settings.lettuce)
        self.get_logger().info(f"the segmenter runs on {self._crop.segmenter.session.provider}")
        self._views = DebugViews(self, self._crop.name)
        self._traits = self.create_publisher(PhenotypeArray, "traits", KEPT)
        self.create_subscription(CaptureFile, "captures", self._analyse, KEPT)

    def _analyse(self, file: Any) -> None:
        try:
            for frame in frames_of(file):
                observations = self._crop.measure(frame)
                message = envelope_of(frame, self._crop.name)
                message.phenotypes = [phenotype_of(one) for one in observations]
                self._views.show(frame, observations, message.header)
                self._traits.publish(message)
        except InputError as error:
            self.get_logger().error(str(error))
            self._traits.publish(
                PhenotypeArray(source=file.path, crop=self._crop.name, error=str(error))
            )


def main() -> None:
    run_node(PhenotypingNode)
