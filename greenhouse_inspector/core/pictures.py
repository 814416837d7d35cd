"""Picture files. In memory, colour is BGR as in OpenCV."""

import warnings
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError, blaming
from greenhouse_inspector.core.limits import MAX_PICTURE_MEGABYTES, check_pixels, check_size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
_DAMAGED = "the picture is damaged or cut off"

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower


def read_picture(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    with blaming(path):
        return decode_picture(check_size(path, MAX_PICTURE_MEGABYTES).read_bytes(), flags)


def decode_picture(content: bytes, flags: int) -> Array:
    try:
        with Image.open(BytesIO(content)) as header:
            check_pixels(header.width * header.height)
            if header.format == "WEBP" and flags == cv2.IMREAD_COLOR:  # OpenCV 4 does not turn it
                upright = ImageOps.exif_transpose(header).convert("RGB")
                return np.ascontiguousarray(np.asarray(upright)[..., ::-1])
            header.verify()
        picture: Array | None = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except Image.DecompressionBombError:
        check_pixels(np.inf)
    except UnidentifiedImageError as error:
        raise InputError("not a PNG, JPEG, TIFF, BMP or WebP picture that can be read") from error
    except (OSError, SyntaxError, cv2.error) as error:
        raise InputError(_DAMAGED) from error
    if picture is None:
        raise InputError(_DAMAGED)
    return picture


def write_picture(path: Path, picture: Array) -> None:
    with blaming(path):
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if not path.name.startswith("."))
    return sorted(path for path in found if path.suffix.lower() in PICTURE_SUFFIXES)
