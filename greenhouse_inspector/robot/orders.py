"""What an operator asks of a patrol, and the route that follows from it."""

from typing import Literal

from pydantic import Field

from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.settings import Settings, unknown_name
from greenhouse_inspector.core.site import Site
from greenhouse_inspector.robot.description import Description
from greenhouse_inspector.robot.route import Route, single_route
from greenhouse_inspector.robot.scara import Scara
from greenhouse_inspector.robot.settings import RobotSettings
from greenhouse_inspector.robot.survey import Survey, Surveyor


class Orders(Settings, defer_build=False):
    mode: Literal["survey", "single"] = "survey"
    slots: tuple[str, ...] = ()  # all of them, if none is named
    route: Route | None = None  # in place of the two above
    resume: str = ""  # a patrol's id, in place of the three above
    from_stop: str = ""
    laps: int = Field(default=1, ge=0)  # 0 goes on until cancelled
    stop_on_failure: bool = False
    home: bool = False

    def resuming(self, patrol: str, lap: int) -> "Orders":
        """What is left of them, in that lap."""
        laps = self.laps and self.laps - lap + 1
        return Orders(
            resume=patrol, laps=laps, stop_on_failure=self.stop_on_failure, home=self.home
        )


def plan(orders: Orders, site: Site, robot: RobotSettings) -> Survey:
    description, unseen = Description(robot.hardware), list[str]()
    if orders.route:
        route = orders.route
        for stop in route.stops:
            for name in stop.slots:
                site.slot(name)
    elif orders.mode == "survey":
        surveyor = Surveyor(description, robot.hardware.field_deg, robot.survey, robot.arm)
        route, unseen = surveyor.plan(site, orders.slots)
    elif description.arm_joints:
        route = single_route(orders.slots, site, Scara(description), robot.view)
    else:
        raise InputError("single mode aims at each plant, and this robot has no arm")
    return Survey(route, unseen)


def starting_at(route: Route, stop: str) -> Route:
    names = [one.name for one in route.stops]
    if stop and stop not in names:
        raise InputError(unknown_name("stop", stop, names[:200]))
    return Route(stops=route.stops[names.index(stop) :]) if stop else route
