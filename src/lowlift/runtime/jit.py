"""Decorators that compile functions with Numba: lazily, cached on disk, and free of the GIL.

Keep a kernel and its helpers in one file, since the cache does not notice edits to other files.

The cache class and the options that start with `_` or `no_` are not Numba's public interface. What
each gains is noted below, and `tests/runtime/test_jit.py` guards them.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache

# Wrappers that nothing calls would only take time to compile.
_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}
WAITING_SECONDS = 0.02

elsewhere: list[Callable[[str], bool]] = []
"""Each says if another process is still compiling a module's kernels, which are then awaited."""


class _MachineCode(FunctionCache):  # type: ignore[misc]
    """A Numba cache that loads a kernel without first setting up the compiler.

    A kernel that allocates no arrays does not need that setup. With it, as under `cache=True`, a
    short scan takes 1.3 times as long, and a short search for itemsets 1.5 times.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        while True:
            is_coming = any(is_compiling(self._py_func.__module__) for is_compiling in elsewhere)
            with self._guard_against_spurious_io_errors():
                if (code := self._load_overload(signature, context)) is not None:
                    return code
            if not is_coming:
                return None
            time.sleep(WAITING_SECONDS)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It must not allocate arrays: its caller passes them in.

    Numba can then leave out reference counting, with which mining takes over twice as long.
    """
    compiled = njit(nogil=True, _nrt=False, **_COMMON)(function)
    with suppress(RuntimeError):  # With no writable folder, each run compiles afresh.
        compiled._cache = _MachineCode(function)
    return cast(Function, compiled)


def is_cached(kernel: Any) -> bool:
    """Whether what it compiles is kept for other processes."""
    return isinstance(kernel._cache, _MachineCode)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and must not allocate arrays."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, njit(**_COMMON, **options)(function))
