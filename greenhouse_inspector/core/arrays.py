"""The array type used in annotations. Shapes and units are stated where they matter."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
