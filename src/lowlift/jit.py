"""How kernels are compiled: lazily, cached on disk, and free of the GIL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Keep its helpers in its file: the cache sees no other."""
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # With no writable folder, each run compiles afresh.
        compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It may not allocate, so it counts no references."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, njit(error_model="numpy", forceinline=True, **options)(function))
