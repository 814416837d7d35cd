"""Red skin on fruit."""

import cv2

from greenhouse_inspector.core.arrays import Array


def hue_saturation_value(color: Array) -> tuple[Array, Array, Array]:
    """Hue is in degrees from red, between -180 and 180. The others run from 0 to 1."""
    hue, saturation, value = cv2.split(cv2.cvtColor(color, cv2.COLOR_BGR2HSV))
    return (hue * 2.0 + 180) % 360 - 180, saturation / 255, value / 255


def is_red(hue: Array) -> Array:
    """From crimson to just short of orange."""
    return (hue > -45) & (hue < 22)


def is_grey(pixels: Array) -> bool:
    return bool((pixels == pixels[:, :1]).all())


def light_fault(color: Array) -> str | None:
    """Why colours in this picture cannot be trusted. Under grow lights nothing at all is green."""
    step = max(1, round((color.size / 12000) ** 0.5))
    pixels = color[::step, ::step].reshape(-1, 3).astype(float)
    blue, green, red = pixels.T
    if (pixels.max(axis=1) > 45).mean() < 0.01:
        return "too_dark"
    if is_grey(pixels):
        return "no_colour"
    magenta = (green < 0.75 * red) & (green < 0.85 * blue)
    return "coloured_light" if magenta.mean() > 0.7 else None
