"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])


def kernel(function: F) -> F:
    """Compile on first use and keep the machine code on disk."""
    return cast(F, numba.njit(cache=True, error_model="numpy")(function))


def fast_kernel(function: F) -> F:
    """Like `kernel`, but sums may be reordered so that they vectorise. NaN and infinity still work."""
    relaxed = {"reassoc", "contract", "arcp", "nsz", "afn"}
    return cast(F, numba.njit(cache=True, error_model="numpy", fastmath=relaxed)(function))
