"""For kernels: the larger or smaller of two numbers in one instruction. `max` and `min` take three, to heed NaN."""

import numpy as np

from irisassets.kernels import fast_kernel


@fast_kernel
def larger(a: np.float32, b: np.float32) -> np.float32:
    return a if a > b else b


@fast_kernel
def smaller(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b
