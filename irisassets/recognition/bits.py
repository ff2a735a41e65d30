"""Machine instructions that kernels cannot otherwise reach. LLVM finds an equivalent on any processor."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic


def _popcount(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


popcount: Callable[[Any], int] = intrinsic(_popcount)
