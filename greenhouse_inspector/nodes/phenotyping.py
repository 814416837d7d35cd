"""The phenotyping node: `captures` in, `traits` out."""

from pathlib import Path
from typing import Any

import numpy as np
from greenhouse_interfaces.msg import CaptureFile, PhenotypeArray
from sensor_msgs.msg import Image, PointCloud2, PointField

from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.inputs import read_frames
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.crops.lettuce.crop import Measurer
from greenhouse_inspector.nodes.base import KEPT, BaseNode, run_node
from greenhouse_inspector.nodes.messages import envelope_of, image_of, phenotype_of
from greenhouse_inspector.vision.overlay import draw_overlay


class PhenotypingNode(BaseNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("phenotyping", ("data", "overlays", "lettuce"), **options)
        self._crop = Measurer(self.settings.lettuce)
        self.get_logger().info(f"the segmenter runs on {self._crop.segmenter.session.provider}")
        self._traits = self.create_publisher(PhenotypeArray, "traits", KEPT)
        self._overlay = self.create_publisher(Image, "debug/overlay", 1)
        self._cloud = self.create_publisher(PointCloud2, "debug/cloud", 1)
        self.create_subscription(CaptureFile, "captures", self._analyse, KEPT)

    def _analyse(self, file: Any) -> None:
        try:
            for frame in read_frames(Path(file.path), file.cloud_elevation_deg):
                observations = self._crop.measure(frame)
                message = envelope_of(frame, self._crop.name)
                message.phenotypes = [phenotype_of(one) for one in observations]
                self._show(frame, observations, message.header)
                self._traits.publish(message)
        except InputError as error:
            self.get_logger().error(str(error))
            self._traits.publish(
                PhenotypeArray(source=file.path, crop=self._crop.name, error=str(error))
            )

    def _show(self, frame: Frame, observations: list[Observation], header: Any) -> None:
        watched = self._overlay.get_subscription_count() > 0
        if isinstance(frame, Capture) and (watched or self.settings.overlays):
            picture = draw_overlay(frame.color, observations, frame.info.stop)
            if watched:
                self._overlay.publish(image_of(picture, "bgr8", header))
            if self.settings.overlays:
                try:
                    write_picture(
                        output_folder(Workspace(self.settings.data).overlays)
                        / f"{frame.info.id}.jpg",
                        picture,
                    )
                except InputError as error:
                    self.get_logger().error(str(error))
        clouds = [(one.frame, one.points) for one in observations if one.points is not None]
        if clouds and self._cloud.get_subscription_count():
            points = np.vstack([points for _, points in clouds]).astype(np.float32)
            fields = [
                PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1)
                for i, name in enumerate("xyz")
            ]
            cloud = PointCloud2(
                height=1,
                width=len(points),
                fields=fields,
                point_step=12,
                row_step=points.nbytes,
                is_dense=True,
            )
            cloud.header.stamp, cloud.header.frame_id = header.stamp, clouds[0][0]
            cloud.data.frombytes(points.tobytes())
            self._cloud.publish(cloud)


def main() -> None:
    run_node(PhenotypingNode)
