"""A plant's pictures, cut from its capture."""

from typing import Literal

import cv2
import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.capture import Capture
from greenhouse_inspector.core.capture_files import read_capture
from greenhouse_inspector.core.observation import Box
from greenhouse_inspector.core.pictures import read_picture
from greenhouse_inspector.core.workspace import Workspace
from greenhouse_inspector.records.pictures import capture_folder, sighting
from greenhouse_inspector.records.store import Store
from greenhouse_inspector.vision.overlay import overlay_file
from greenhouse_inspector.vision.thermal import Thermometer

Kind = Literal["close", "overlay", "thermal"]
_SIDE = 480
_LEAST_SPAN = 3.0  # kelvin, so that noise is not blown up into colour


def picture_of(
    store: Store, workspace: Workspace, kind: Kind, capture_id: str, crop: str, index: int
) -> bytes | None:
    seen = sighting(store, capture_id, crop, index)
    if not (seen and seen.box and (folder := capture_folder(workspace, seen))):
        return None
    capture = read_capture(folder)
    if kind == "overlay":
        drawn = overlay_file(workspace.overlays, capture.info.id, crop)
        turns = -capture.info.quarter_turns
        whole = np.rot90(read_picture(drawn), turns).copy() if drawn.is_file() else capture.color
        picture: Array | None = _marked(whole, capture, seen.box)
    elif kind == "thermal":
        picture = _thermal(capture, _around(seen.box, capture))
    else:
        picture = cv2.resize(
            capture.color[_around(seen.box, capture)], (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC
        )
    if picture is None:
        return None
    return bytes(cv2.imencode(".jpg", np.rot90(picture, capture.info.quarter_turns))[1])


def _around(box: Box, capture: Capture) -> tuple[slice, slice]:
    height, width = capture.color.shape[:2]
    side = min(round(1.5 * max(box[2] - box[0], box[3] - box[1])), height, width)
    left, top = (
        min(max((low + high - side) // 2, 0), size - side)
        for low, high, size in ((box[0], box[2], width), (box[1], box[3], height))
    )
    return slice(top, top + side), slice(left, left + side)


def _marked(picture: Array, capture: Capture, box: Box) -> Array:
    x0, y0, x1, y1 = (round(edge * picture.shape[1] / capture.color.shape[1]) for edge in box)
    shaded = np.asarray(picture - picture // 4)
    shaded[y0:y1, x0:x1] = picture[y0:y1, x0:x1]
    cv2.rectangle(shaded, (x0, y0), (x1, y1), (255, 255, 255), 2)
    return shaded


def _thermal(capture: Capture, window: tuple[slice, slice]) -> Array | None:
    """Seen from the colour camera, so that it lies over the close-up."""
    rows, columns = (
        np.linspace(part.start, part.stop - 1, _SIDE // 2).astype(int) for part in window
    )
    rows, columns = np.meshgrid(rows, columns, indexing="ij")
    celsius = Thermometer(capture).at(rows.ravel(), columns.ravel())
    if isinstance(celsius, str) or np.isnan(celsius).all():
        return None
    low, high = np.nanpercentile(celsius, (2, 98))
    shares = np.nan_to_num((celsius - low) / max(high - low, _LEAST_SPAN), nan=-1).reshape(
        rows.shape
    )
    # Holes in the depth leave specks, which a median fills.
    shares = cv2.medianBlur(
        np.float32(np.where(np.isnan(celsius).reshape(rows.shape), -9, shares)), 5
    )
    picture = cv2.applyColorMap(np.uint8(30 + 225 * np.clip(shares, 0, 1)), cv2.COLORMAP_INFERNO)
    picture[shares == -9] = 70
    large: Array = cv2.resize(picture, (_SIDE, _SIDE))
    large[-30:] = 30
    legend = f"dark {low:.1f} C to bright {low + max(high - low, _LEAST_SPAN):.1f} C"
    cv2.putText(large, legend, (10, _SIDE - 9), 0, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
    return large
