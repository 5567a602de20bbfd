"""How kernels are compiled, and how they are run on several cores."""

import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

from engine.arrays import Array

Task = TypeVar("Task")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts, which cost run time and compile time.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_jit: Any = njit
intrinsic: Callable[[Any], Any] = extending.intrinsic


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba checks only the kernel's own file for changes, so the name gets a checksum of all that it calls.
    sources = b"".join(sorted(Path(file).read_bytes() for file in _files_of(function)))
    function.__qualname__ += f"_{zlib.crc32(sources):x}"
    compiled = _jit(**_OPTIONS)(function)
    # Numba raises this where no folder is writable. Each process then compiles for itself.
    with suppress(RuntimeError):
        if isinstance(compiled, Dispatcher):  # it is not under NUMBA_DISABLE_JIT
            compiled._cache = _KernelCache(function)  # type: ignore[attr-defined]
    return compiled


class _KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first load its whole compiler, which takes longer than loading every kernel."""
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only costs the next run time
            super().save_overload(sig, data)


def _files_of(function: Callable[..., Any]) -> set[str]:
    called = (function.__globals__.get(name) for name in function.__code__.co_names)
    parts = (_files_of(part.py_func) for part in called if isinstance(part, Dispatcher))
    return {function.__code__.co_filename}.union(*parts)


def kernel_part(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _jit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A part that is copied into its caller. Each level of calls has all below it optimised once more."""
    return _jit(inline="always", **_OPTIONS)(function)


@intrinsic
def prefetch(_context: Any, array: Any, place: Any) -> Any:
    """Start loading an element's cache line. A place past the end is harmless."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, data
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@kernel_part
def places(starts: Array, row: int) -> range:
    """Where a row of a compressed matrix lies. Looping over these is up to twice as quick as over a slice."""
    return range(np.uint64(starts[row]), np.uint64(starts[row + 1]))


@kernel_part
def between(starts: Array, ends: Array, row: int) -> range:
    """As `places`, for rows that may have room after them."""
    return range(np.uint64(starts[row]), np.uint64(ends[row]))


@kernel_part
def prefetch_row(starts: Array, values: Array, row: int) -> None:
    """Rows are short and far apart, so waiting for each in turn would take longer than reading it."""
    start, end = starts[row], starts[row + 1]
    for line in range(8):
        prefetch(values, min(start + 16 * line, end))


def in_parts(work: Callable[[range], Result], count: int, threads: int) -> list[Result]:
    """Share out the rows from 0 to `count`, in enough parts that no thread waits long for the others."""
    parts = min(count, 8 * threads)
    if threads == 1 or parts < 2:
        return [work(range(count))]
    bounds = [count * part // parts for part in range(parts + 1)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, map(range, bounds, bounds[1:])))
