"""The fresh-weight node: `traits` in, `phenotypes` out."""

from typing import Any

from greenhouse_interfaces.msg import PhenotypeArray

from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.crops.lettuce.weight import WeightModel
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.findings import observations_of, phenotype_of
from greenhouse_inspector.nodes.qos import KEPT
from greenhouse_inspector.nodes.running import run_node


class FreshWeightNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("fresh_weight", ("data", "lettuce"), **options)
        self._workspace = Workspace(self.settings.data)
        self._folder = self.settings.lettuce.calibrated_in(self._workspace).weight_model
        self._model = WeightModel.load(self._folder)
        self._phenotypes = self.create_publisher(PhenotypeArray, "phenotypes", KEPT)
        self.create_subscription(PhenotypeArray, "traits", self._weigh, KEPT)

    def _weigh(self, message: Any) -> None:
        if (
            folder := self.settings.lettuce.calibrated_in(self._workspace).weight_model
        ) != self._folder:
            self._folder, self._model = folder, WeightModel.load(folder)
            self.get_logger().info(f"now weighing with {folder}")
        message.phenotypes = [
            phenotype_of(one) for one in self._model.weigh(observations_of(message))
        ]
        self._phenotypes.publish(message)


def main() -> None:
    run_node(FreshWeightNode)
