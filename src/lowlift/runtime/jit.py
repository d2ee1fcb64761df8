"""How kernels are compiled: lazily, cached on disk, and free of the GIL.

Keep a kernel and its helpers in one file, since the cache sees edits to no other.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_COMMON = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that Python calls."""
    compiled = njit(nogil=True, **_COMMON, **options)(function)
    with suppress(RuntimeError):  # With no writable folder, each run compiles afresh.
        compiled.enable_caching()
    return cast(Function, compiled)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays. It counts no references, so it compiles and runs faster."""
    return kernel(function, _nrt=False)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, and that makes no arrays."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "_nrt": False}
    return cast(Function, njit(**_COMMON, **options)(function))
