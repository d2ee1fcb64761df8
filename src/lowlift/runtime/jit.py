"""Decorators that compile functions with Numba: lazily, cached on disk, and free of the GIL.

Keep a kernel and its helpers in one file, since the cache does not notice edits to other files.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache

_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _MachineCode(FunctionCache):  # type: ignore[misc]
    """A Numba cache that loads a kernel without first setting up the compiler.

    That setup takes a fifth of a short run, and a kernel that allocates no arrays does not need it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It must not allocate arrays: its caller passes them in.

    Numba can then leave out reference counting, so the kernel compiles and runs faster.
    """
    compiled = njit(nogil=True, _nrt=False, **_COMMON)(function)
    with suppress(RuntimeError):  # With no writable folder, each run compiles afresh.
        compiled._cache = _MachineCode(function)
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined, and must not allocate arrays."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, njit(**_COMMON, **options)(function))
