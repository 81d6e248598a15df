"""NumPy's arrays, and all that NumPy can take: lists, buffers, and DLPack on the CPU."""

import math
from collections.abc import Sequence

import numpy as np

from .. import _core
from .base import CPU, Array, DType, LongDoubleError, WritableFramework

_READABLE = {
    np.dtype(name): name for name in ("float16", "float32", "float64", "complex64", "complex128")
}
_CACHE_LINE, _HUGE_PAGE = 64, 2 << 20
_LEAST_ALIGNED_BYTES = 1 << 15  # Below this, aligning costs more than it gains.


class NumPy(WritableFramework):
    xp = np
    array_type = np.ndarray

    def adopt(self, x: Array) -> Array:
        if type(x) is not np.ndarray:
            has_only_dlpack = hasattr(x, "__dlpack__") and not hasattr(x, "__array__")
            x = np.from_dlpack(x) if has_only_dlpack else np.asarray(x)
        if x.dtype in _READABLE:
            return x
        native = x.dtype.newbyteorder("=") if x.dtype.kind in "fc" else np.dtype(np.float64)
        if native not in _READABLE:
            raise LongDoubleError(f"tilefft computes in float32 or float64, not in {x.dtype}")
        return x.astype(native)

    def name_of(self, dtype: DType) -> str:
        """NumPy takes longer to print a type than a short transform takes."""
        return _READABLE.get(dtype) or str(dtype)

    def copy(self, x: Array, dtype: DType, like: Array) -> Array:
        return x.astype(dtype, order="C")

    def empty(self, shape: tuple[int, ...], dtype: DType, like: Array) -> Array:
        size = math.prod(shape) * dtype.itemsize
        if size < _LEAST_ALIGNED_BYTES:
            return np.empty(shape, dtype)
        # NumPy aligns to 16 bytes, which would split every other vector between two cache lines.
        # It asks for huge pages from two of them on, but unaligned ends would fault in small ones.
        alignment = _HUGE_PAGE if size >= 2 * _HUGE_PAGE else _CACHE_LINE
        memory = np.empty(size + alignment, np.uint8)
        return np.ndarray(shape, dtype, memory, -_core.address_of(memory) % alignment)

    def run(self, step: _core.Step, threads: int, out: Array, inputs: Sequence[Array]) -> bool:
        return step.run(CPU, threads, out, *inputs)

    def can_write(self, out: Array, like: Array) -> bool:
        """The old mask of a masked array would hide the result."""
        return type(out) is np.ndarray or not isinstance(out, np.ma.MaskedArray)

    def assign(self, out: Array, values: Array) -> None:
        np.positive(values, out=out)  # Unlike copyto, a ufunc clears the mask, as numpy.fft does.


FRAMEWORK = NumPy()
