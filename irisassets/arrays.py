"""The kinds of array that the science packages exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]  # (height, width)
Mask = NDArray[np.bool_]  # (height, width); true is iris
Points = NDArray[np.float64]  # (n, 2) as x, y, with y downwards
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Array = NDArray[Any]
Shape = tuple[int, int]  # height, width
