"""The one place where depth units are converted."""

import numpy as np

from greenhouse_inspector.core.arrays import Array
from greenhouse_inspector.core.errors import InputError

_FARTHEST = 65.535


def to_metres(raw: Array) -> Array:
    """uint16 millimetres or float metres (REP 118) to float32 metres, with 0 for no reading."""
    if raw.ndim != 2 or not (raw.dtype.kind == "f" or (raw.dtype.kind, raw.itemsize) == ("u", 2)):
        raise InputError(
            f"depth is {raw.dtype} {raw.shape}; expected one channel of uint16 millimetres "
            "or float metres, not a coloured preview"
        )
    if raw.dtype.kind == "u":
        return raw.astype(np.float32) / np.float32(1000)
    readings = np.isfinite(raw) & (raw > 0)
    usable = readings & (raw <= _FARTHEST)
    if 2 * np.count_nonzero(usable) < np.count_nonzero(readings):
        raise InputError("float depth must be in metres, and these values look like millimetres")
    return np.where(usable, raw, 0).astype(np.float32)


def to_millimetres(metres: Array) -> Array:
    return np.asarray(np.rint(np.where(metres <= _FARTHEST, metres, 0) * 1000), np.uint16)
