"""Makes a computation an operator of PyTorch, which it can trace, compile, batch and differentiate.

`torch.library.register_autograd` has no forward mode, where it would give a tangent of zero, and
`torch.func` refuses it. So each operator has a kernel of its own for autograd. Like those of
PyTorch's own operators, it records one node and passes the call on to the layers below.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch._C import DispatchKey, DispatchKeySet
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled
from torch.autograd.function import _SingleLevelFunction

from .._frameworks.torch_arrays import READABLE, check_layout, is_eager, needs_gradient

Context: TypeAlias = Any
Kernel: TypeAlias = Callable[..., Tensor]

LIBRARY = torch.library.Library("tilefft", "DEF")

_WIDER = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.complex32: torch.complex64,
}
_AUTOCAST_KEYS = DispatchKeySet(DispatchKey.AutocastCPU) | DispatchKeySet(DispatchKey.AutocastCUDA)


def floating(x: Tensor) -> Tensor:
    """A user's argument, with a type that the operators take."""
    if not isinstance(x, Tensor):
        raise TypeError(f"the input is a {type(x).__name__}; give a torch.Tensor")
    return x if x.dtype in READABLE else x.to(torch.get_default_dtype())


def check_type(dtype: torch.dtype) -> None:
    if dtype not in READABLE:
        raise TypeError(f"the tensor holds {dtype}; give a floating-point or complex one")


def widened(x: Tensor) -> Tensor:
    """In float32 at least."""
    return x.to(_WIDER[x.dtype]) if x.dtype in _WIDER else x


class Node(_SingleLevelFunction):
    """An operator's derivatives. Under `torch.func`, each nested transform gets a node of its own.

    The first input is the function that computes the result, and the operator's arguments follow.
    """

    @staticmethod
    def forward(compute: Kernel, *arguments: object) -> Tensor:
        return compute(*arguments)


def with_outer_tangents(jvp: Kernel) -> Kernel:
    """PyTorch runs a `jvp` with forward mode off, which would make a nested derivative zero."""

    @functools.wraps(jvp)
    def wrapper(*arguments: object) -> Tensor:
        with _set_fwd_grad_enabled(True):
            return jvp(*arguments)

    return wrapper


def _can_skip_dispatcher(x: Tensor) -> bool:
    if type(x) not in (Tensor, torch.nn.Parameter) or not is_eager(x):
        return False
    return x.dtype not in _WIDER or not torch.is_autocast_enabled(x.device.type)


def define(
    schema: str,
    *,
    compute: Kernel,
    empty_result: Kernel,
    batched: Callable[..., tuple[Tensor, int]],
    node: type[Node],
    tags: tuple[torch.Tag, ...] = (),
) -> Kernel:
    """Registers an operator whose tensors come first, and returns the function that calls it.

    `compute` gets eager tensors. `empty_result` gets tensors with no values, whose lengths may be
    symbols, and gives the same shape, strides and type. `batched` is the rule for `torch.vmap`.
    """
    name = LIBRARY.define(schema, tags=[torch.Tag.pt2_compliant_tag, *tags])
    operator: Kernel = getattr(torch.ops.tilefft, name).default
    tensor_count = schema.count("Tensor ")

    def with_autograd(*arguments: object) -> Tensor:
        reverse_mode, forward_mode = torch.is_grad_enabled(), torch._C._is_fwd_grad_enabled()

        def below_autograd(*arguments: object) -> Tensor:
            # A node turns both modes off, but the outer transforms of torch.func need them.
            with (
                torch.set_grad_enabled(reverse_mode),
                _set_fwd_grad_enabled(forward_mode),
                torch._C._AutoDispatchBelowAutograd(),
            ):
                return operator(*arguments)

        with enable_single_level_autograd_function():
            return node.apply(below_autograd, *arguments)

    def with_autocast(*arguments: object) -> Tensor:
        """A sum of many values overflows half, so autocast computes and returns float32."""
        with torch._C._ExcludeDispatchKeyGuard(_AUTOCAST_KEYS):
            return operator(*map(widened, arguments[:tensor_count]), *arguments[tensor_count:])

    for device in ("CPU", "CUDA"):
        LIBRARY.impl(name, compute, device)
        LIBRARY.impl(name, with_autocast, f"Autocast{device}")
    LIBRARY.impl(name, with_autograd, "Autograd")
    torch.library.register_fake(operator, empty_result, lib=LIBRARY)
    torch.library.register_vmap(operator, batched, lib=LIBRARY)

    def call(*arguments: object) -> Tensor:
        """The dispatcher costs more than a small transform, so an eager call goes around it."""
        tensors = arguments[:tensor_count]
        if torch.compiler.is_dynamo_compiling() or not all(map(_can_skip_dispatcher, tensors)):
            for x in tensors:
                check_layout(x)
            return operator(*arguments)
        if any(map(needs_gradient, tensors)):
            return node.apply(compute, *arguments)
        return compute(*arguments)

    return call
