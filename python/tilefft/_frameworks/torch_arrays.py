"""PyTorch's tensors, on the CPU and on CUDA devices."""

import functools
from collections.abc import Sequence

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from .. import _core
from .base import CPU, Array, DType, Work, WritableFramework, cuda_queue

_READABLE = frozenset(
    getattr(torch, name)
    for name in [
        "float16",
        "bfloat16",
        "float32",
        "float64",
        "complex32",
        "complex64",
        "complex128",
    ]
)


def needs_gradient(x: torch.Tensor) -> bool:
    """In reverse mode or in forward mode."""
    if x.requires_grad and torch.is_grad_enabled():
        return True
    return forward_ad.unpack_dual(x).tangent is not None


def _refuse_gradient(x: torch.Tensor) -> None:
    if needs_gradient(x):
        raise TypeError(
            "the tensor needs a gradient, which this function would lose; "
            "use tilefft.torch, or detach the tensor"
        )


@functools.lru_cache
def _queue(device: torch.device, stream: int) -> _core.Queue:
    def allocate(size: int) -> tuple[int, object]:
        memory = torch.empty(size, dtype=torch.uint8, device=device)
        return memory.data_ptr(), memory

    with torch.cuda.device(device):
        return cuda_queue(device.index, stream, allocate)


class Torch(WritableFramework):
    xp = torch
    array_type = torch.Tensor

    def dtype(self, name: str) -> DType:
        return getattr(torch, name)

    def adopt(self, x: Array) -> Array:
        _refuse_gradient(x)
        if not (x.is_cpu or x.is_cuda) or x.layout != torch.strided:
            raise TypeError(
                f"the tensor is {x.layout} on {x.device}; give a strided one on the CPU or on CUDA"
            )
        # DLPack knows nothing of a lazy conjugate or negation.
        return x.resolve_conj().resolve_neg() if x.dtype in _READABLE else x.double()

    def copy(self, x: Array, dtype: DType, like: Array) -> Array:
        tensor = x if isinstance(x, torch.Tensor) else torch.from_numpy(x.copy())
        return tensor.to(like.device, dtype, copy=True, memory_format=torch.contiguous_format)

    def empty(self, shape: tuple[int, ...], dtype: DType, like: Array) -> Array:
        return like.new_empty(shape, dtype=dtype)

    def run(self, step: _core.Step, threads: int, out: Array, inputs: Sequence[Array]) -> bool:
        if out.is_conj() or out.is_neg():
            return False
        queue = CPU
        if out.is_cuda:
            queue = _queue(out.device, torch.cuda.current_stream(out.device).cuda_stream)
        return step.run(queue, threads, *map(to_dlpack, (out, *inputs)))

    def assign(self, out: Array, values: Array) -> None:
        if not torch.can_cast(values.dtype, out.dtype):
            raise TypeError(f"out holds {out.dtype}, which cannot take a result of {values.dtype}")
        out.copy_(values)

    def compute_into(self, work: Work, threads: int, inputs: Sequence[Array], out: Array) -> None:
        if isinstance(out, torch.Tensor):
            _refuse_gradient(out)
        super().compute_into(work, threads, inputs, out)
        torch.autograd.graph.increment_version(out)  # A graph that saved it must not use it now.


FRAMEWORK = Torch()
