"""Names for the array types that kernels take."""

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int32]
Indexes = NDArray[np.uint32]  # Being unsigned spares a kernel the test for negative indexes.
Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
