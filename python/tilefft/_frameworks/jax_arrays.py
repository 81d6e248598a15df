"""JAX's arrays, traced ones too.

JAX has no current stream, and its arrays cannot be written. So a step runs as a callback of XLA,
which gives it the stream and the output.
"""

import functools
from collections.abc import Callable, Sequence

import jax
import jax.numpy as jnp
from jax.experimental.buffer_callback import Buffer, ExecutionContext, buffer_callback

from .base import CPU, Array, DType, Framework, Work, cuda_queue

_DLPACK_CUDA = 2
_READABLE = frozenset(
    map(jnp.dtype, ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"])
)
_queue = functools.lru_cache(cuda_queue)


@functools.lru_cache(maxsize=256)
def _compiled(work: Work, threads: int) -> Callable[..., Array]:
    def run(context: ExecutionContext, out: Buffer, *inputs: Buffer) -> None:
        kind, ordinal = out.__dlpack_device__()
        queue = _queue(ordinal, context.stream, None) if kind == _DLPACK_CUDA else CPU
        if not work.step.run(queue, threads, out, *inputs):
            raise TypeError("tilefft takes JAX arrays on the CPU and on CUDA devices only")

    result = jax.ShapeDtypeStruct(work.shape, work.dtype)
    compiled: Callable[..., Array] = jax.jit(buffer_callback(run, result, vmap_method="sequential"))
    return compiled


class Jax(Framework):
    xp = jnp

    def adopt(self, x: Array) -> Array:
        return x if x.dtype in _READABLE else x.astype(float)

    def dtype(self, name: str) -> DType:
        return jax.dtypes.canonicalize_dtype(name)

    def copy(self, x: Array, dtype: DType, like: Array) -> Array:
        is_placed = not isinstance(like, jax.core.Tracer) and len(like.devices()) == 1
        return jnp.asarray(x, dtype, device=like.device if is_placed and like.committed else None)

    def compute(self, work: Work, threads: int, inputs: Sequence[Array]) -> Array:
        return _compiled(work, threads)(*inputs)

    def compute_into(self, work: Work, threads: int, inputs: Sequence[Array], out: Array) -> None:
        raise TypeError("a JAX array cannot be written, so out must be None")

    def wait_for_step(self, result: Array) -> None:
        if isinstance(result, jax.core.Tracer):
            raise TypeError("a Plan runs when it is made, so make it outside jit and vmap")
        result.block_until_ready()


FRAMEWORK = Jax()
