"""Machine instructions that kernels cannot otherwise reach. LLVM finds an equivalent on any processor."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from irisassets.arrays import Array

WINDOW = 32  # bytes: one vector register
WINDOWS_AT_ONCE = 255  # as many ones as a byte can count


def _popcount(_: Any, word: Any) -> Any:
    """The number of ones in a 64-bit word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(*arguments)

    return types.int64(types.uint64), generate


def _sum_windows(_: Any, values: Any, starts: Any, out: Any) -> Any:
    """`out[:] = sum(values[start : start + WINDOW] for start in starts)`, in bytes, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, starts, out = (
            context.make_array(kind)(context, builder, argument)
            for kind, argument in zip(signature.args, arguments, strict=True)
        )
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, starts.nitems) as loop:
            start = builder.zext(builder.load(builder.gep(starts.data, [loop.index])), cgutils.intp_t)
            window = builder.bitcast(builder.gep(values.data, [start]), vector.as_pointer())
            builder.store(builder.add(builder.load(total), builder.load(window, align=1)), total)
        builder.store(builder.load(total), builder.bitcast(out.data, vector.as_pointer()), align=1)

    return types.void(types.uint8[::1], types.uint16[::1], types.uint8[::1]), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)
sum_windows: Callable[[Array, Array, Array], None] = intrinsic(_sum_windows)
