"""Picture files. In memory, colour is BGR as in OpenCV."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
MAX_MEGAPIXELS = 64


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    with blaming(path, cv2.error, SyntaxError, Image.DecompressionBombError):
        with Image.open(path) as header:
            if header.width * header.height > MAX_MEGAPIXELS * 1e6:
                raise InputError(f"larger than the limit of {MAX_MEGAPIXELS} megapixels")
            header.verify()
        picture: Array | None = cv2.imdecode(np.fromfile(path, np.uint8), flags)
        if picture is None:
            raise InputError("the picture is damaged or cut off")
        return picture


def write_picture(path: Path, picture: Array) -> None:
    with blaming(path):
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if not path.name.startswith("."))
    return sorted(path for path in found if path.suffix.lower() in PICTURE_SUFFIXES)
