"""What every node of the robot shares: typed parameters, a worker, and a word on its health."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor

from greenhouse_inspector.core.errors import blaming
from greenhouse_inspector.core.settings import validate
from greenhouse_inspector.nodes.health import Reporter
from greenhouse_inspector.nodes.settings import NodeSettings
from greenhouse_inspector.nodes.waiting import WaitingNode

_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class BaseNode(WaitingNode):
    def __init__(self, name: str, uses: tuple[str, ...] = (), **options: Any) -> None:
        """`uses` names the settings that this node declares as its parameters."""
        super().__init__(name, automatically_declare_parameters_from_overrides=True, **options)
        self.health = Reporter(self)
        given: dict[str, Any] = {}
        for dotted, parameter in self.get_parameters_by_prefix("").items():
            if not dotted.startswith(_ROS_OWN):
                section, _, leaf = dotted.rpartition(".")
                (given.setdefault(section, {}) if section else given)[leaf] = parameter.value
                self.undeclare_parameter(dotted)
        with blaming(f"parameters of {name}"):
            self.settings = validate(NodeSettings, given)
        self.patience = self.settings.timeouts.answer
        for dotted, value in self.settings.parameters(include=set(uses)).items():
            self.declare_parameter(
                dotted, value, ParameterDescriptor(read_only=True), ignore_override=True
            )

    def work(self) -> None:
        """Runs on a thread of its own once the node spins. A loop here ends with `closing`."""

    def busy(self) -> bool:
        """Whether a job still has something to stop before the process may end."""
        return False
