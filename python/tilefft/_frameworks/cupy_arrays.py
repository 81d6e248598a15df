"""CuPy's arrays."""

import functools
from collections.abc import Sequence

import cupy

from .. import _core
from .base import Array, DType, WritableFramework, cuda_queue


def _allocate(size: int) -> tuple[int, object]:
    memory = cupy.cuda.alloc(size)
    return memory.ptr, memory


_queue = functools.lru_cache(cuda_queue)


class CuPy(WritableFramework):
    xp = cupy
    array_type = cupy.ndarray

    def adopt(self, x: Array) -> Array:
        is_readable = x.dtype.kind in "fc" or x.dtype.name == "bfloat16"
        return x if is_readable else self.copy(x, cupy.float64, x)

    def copy(self, x: Array, dtype: DType, like: Array) -> Array:
        with like.device:
            return cupy.array(x, dtype, order="C")

    def empty(self, shape: tuple[int, ...], dtype: DType, like: Array) -> Array:
        with like.device:
            return cupy.empty(shape, dtype)

    def run(self, step: _core.Step, threads: int, out: Array, inputs: Sequence[Array]) -> bool:
        with out.device:
            queue = _queue(out.device.id, cupy.cuda.get_current_stream().ptr, _allocate)
            # The stream -1 asks for no synchronisation.
            return step.run(queue, threads, *[x.__dlpack__(stream=-1) for x in (out, *inputs)])


FRAMEWORK = CuPy()
