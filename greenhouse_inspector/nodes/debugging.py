"""Overlays and clouds for people to look at, made only if they are wanted."""

from typing import Any

import numpy as np
from sensor_msgs.msg import Image, PointCloud2, PointField

from greenhouse_inspector.core.capture import Capture, Frame
from greenhouse_inspector.core.errors import InputError
from greenhouse_inspector.core.observation import Observation
from greenhouse_inspector.core.pictures import write_picture
from greenhouse_inspector.core.workspace import Workspace, output_folder
from greenhouse_inspector.nodes.base import BaseNode
from greenhouse_inspector.nodes.messages import image_of
from greenhouse_inspector.vision.overlay import draw_overlay, overlay_file


class DebugViews:
    def __init__(self, node: BaseNode, crop: str) -> None:
        self._node, self._crop = node, crop
        prefix = "debug" if crop == "lettuce" else f"debug/{crop}"
        self._overlay = node.create_publisher(Image, f"{prefix}/overlay", 1)
        self._cloud = node.create_publisher(PointCloud2, f"{prefix}/cloud", 1)

    def show(self, frame: Frame, found: list[Observation], header: Any, keep: bool = True) -> None:
        watched, settings = self._overlay.get_subscription_count() > 0, self._node.settings
        if isinstance(frame, Capture) and (watched or (keep and settings.overlays)):
            picture = draw_overlay(frame, found)
            if watched:
                self._overlay.publish(image_of(picture, "bgr8", header))
            if keep and settings.overlays:
                try:
                    folder = output_folder(Workspace(settings.data).overlays)
                    write_picture(overlay_file(folder, frame.info.id, self._crop), picture)
                except InputError as error:
                    self._node.get_logger().error(str(error))
        clouds = [(one.frame, one.points) for one in found if one.points is not None]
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
