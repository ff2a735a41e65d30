"""The one way in which hot loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., object])

_RELAXED = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: F) -> F:
    """Compile on first use and keep the machine code on disk."""
    return _compiled(function, fastmath=False)


def fast_kernel(function: F) -> F:
    """Like `kernel`, but sums may be reordered so that they vectorise. NaN and infinity still work."""
    return _compiled(function, fastmath=_RELAXED)


def _compiled(function: F, **options: object) -> F:
    dispatcher = numba.njit(error_model="numpy", **options)(function)
    # numba raises this where it can write neither beside the source nor in a home folder, as in a container.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba watches only a kernel's own file, though it compiles in the constants and kernels of other files."""

    def _index_key(self, signature: object, codegen: object) -> object:
        used = hashlib.sha256(repr(list(_used_by(self._py_func, set()))).encode()).hexdigest()
        return super()._index_key(signature, codegen), used

    def save_overload(self, signature: object, data: object) -> None:
        with suppress(OSError):  # a full disk costs only the next start some time
            super().save_overload(signature, data)


def _used_by(function: Any, seen: set[object]) -> Iterator[object]:
    """A function's file and the value of each constant that it names, and the same for every function it calls."""
    if function in seen or function.__module__.partition(".")[0] in ("numba", "numpy", "llvmlite"):
        return
    seen.add(function)
    yield Path(inspect.getfile(function)).read_bytes()
    names = sorted(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    modules = [value for value in values if isinstance(value, ModuleType) and value.__name__ != "numpy"]
    for value in values + [vars(module).get(name) for module in modules for name in names]:
        if inspect.isfunction(inner := getattr(value, "__wrapped__", value)):
            yield from _used_by(inner, seen)
        elif hasattr(value, "tolist") and not isinstance(value, type):
            yield value.dtype, value.tolist()
        elif isinstance(value, bool | int | float | complex | str | tuple):
            yield value


def _names(code: CodeType) -> set[str]:
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(_names, nested))
