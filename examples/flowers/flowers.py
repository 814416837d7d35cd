import cv2

from greenhouse_inspector.core.crop import Crop, picture_in
from greenhouse_inspector.core.observation import observation_of
from greenhouse_inspector.core.traits import Trait, by_name, valued
from greenhouse_inspector.vision.tracking import SIGHTINGS, Follower


class Flowers(Crop):
    name = "flowers"
    traits = by_name(Trait("cover", "1", (0, 1), "its share of the picture"), SIGHTINGS)

    def observe(self, frame):
        color = picture_in(frame, self.name).color
        yellow = cv2.inRange(cv2.cvtColor(color, cv2.COLOR_BGR2HSV), (20, 150, 150), (35, 255, 255))
        patches = cv2.connectedComponentsWithStats(yellow)[2][1:].tolist()
        return [
            observation_of(
                frame,
                self.name,
                index,
                label="flower",
                box=(x, y, x + width, y + height),
                traits=valued(self.traits, {"cover": area / yellow.size})[0],
                models=self.versions(),
            )
            for index, (x, y, width, height, area) in enumerate(patches)
            if area > 50
        ]

    def run(self):
        return Follower(same_within=0.03)
