"""An instruction on bits that Numba has no public function for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def trailing_zeros(_context: Any, word: Any) -> Any:
    """In a kernel, the place of the lowest set bit of a 64-bit word, or 64 if it has none."""

    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        is_zero_undefined = ir.IntType(1)(0)
        return builder.cttz(arguments[0], is_zero_undefined)

    return types.uint64(types.uint64), generate
