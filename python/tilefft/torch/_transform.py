"""A transform as a node of autograd. It is linear, so its gradient is its adjoint."""

import math
from typing import Any, TypeAlias, TypeVar, cast

import torch
from torch import Tensor

from .._frameworks.torch_arrays import FRAMEWORK as TORCH
from .._frameworks.torch_arrays import needs_gradient
from .._plan import execute
from .._request import FROM_REAL, TO_REAL, TRIGONOMETRIC, Request, Shape, work_for

Context: TypeAlias = Any
F = TypeVar("F")

_ADJOINT_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
# The type of a real result and of a complex one, for the inputs that keep their 16 bits.
_NARROW_RESULTS = {
    torch.float16: (torch.float16, torch.complex32),
    torch.complex32: (torch.float16, torch.complex32),
    torch.bfloat16: (torch.bfloat16, torch.complex64),
}
# The orthogonal form of each of these multiplies those inputs by the root of 2, and divides those
# outputs by it.
_WEIGHTED_ENDS: dict[tuple[str, int], tuple[Shape, Shape]] = {
    ("dct", 1): ((0, -1), (0, -1)),
    ("dct", 2): ((), (0,)),
    ("dct", 3): ((0,), ()),
    ("dst", 2): ((), (-1,)),
    ("dst", 3): ((-1,), ()),
}


def untraced(function: F) -> F:
    """Keeps torch.compile out of it. As a decorator, this would cost every import seconds."""
    return cast(F, torch.compiler.disable(function)) if torch.compiler.is_compiling() else function


def floating(x: Tensor) -> Tensor:
    if not isinstance(x, Tensor):
        raise TypeError(f"the input is a {type(x).__name__}; give a torch.Tensor")
    return x if x.is_floating_point() or x.is_complex() else x.to(torch.get_default_dtype())


def widened(x: Tensor) -> Tensor:
    """In float32 at least, since few of PyTorch's operations take complex32."""
    if x.dtype not in _NARROW_RESULTS:
        return x
    return x.to(torch.complex64 if x.is_complex() else torch.float32)


def resized(x: Tensor, shape: Shape) -> Tensor:
    """Cropped, or padded with zeros, at the end of each axis."""
    if x.shape == shape:
        return x
    x = x[tuple(map(slice, shape))]
    padding = [p for n, m in zip(shape[::-1], x.shape[::-1], strict=True) for p in (0, n - m)]
    return torch.nn.functional.pad(x, padding)


def _weighted(x: Tensor, axes: Shape, places: Shape | slice, factor: float) -> Tensor:
    if places == ():
        return x
    for axis in axes:
        weights = torch.ones(x.shape[axis], dtype=x.real.dtype, device=x.device)
        for place in [places] if isinstance(places, slice) else places:
            weights[place] = factor
        x = x * weights.reshape([-1] + [1] * (x.ndim - 1 - axis))
    return x


def _adjoint(y: Tensor, request: Request) -> Tensor:
    """The inverse transform with the other scale, where all the elements weigh the same."""
    kind, axes = request.kind, request.axes
    is_inverse = kind.startswith("i")
    inverse = request._replace(
        kind=kind[1:] if is_inverse else f"i{kind}",
        shape=tuple(y.shape),
        norm=_ADJOINT_NORM[request.norm],
        orthogonalize=True,
    )
    # Each of these bins of a half spectrum stands for its mirror image too.
    paired = slice(1, (request.lengths[-1] + 1) // 2)
    if kind in FROM_REAL:
        return transform(_weighted(y, axes[-1:], paired, 0.5), inverse)
    if kind in TO_REAL:
        return _weighted(transform(y, inverse), axes[-1:], paired, 2)
    if kind in TRIGONOMETRIC and not request.orthogonalize:
        inputs, outputs = _WEIGHTED_ENDS.get((kind[-3:], request.type), ((), ()))
        if is_inverse:
            inputs, outputs = outputs, inputs
        x = transform(_weighted(y, axes, outputs, math.sqrt(2)), inverse)
        return _weighted(x, axes, inputs, math.sqrt(0.5))
    return transform(y, inverse)


def _compute(x: Tensor, request: Request) -> Tensor:
    x = TORCH.adopt(x)
    work = work_for(request, TORCH, x.dtype)
    if x.dtype in _NARROW_RESULTS:
        work = work._replace(dtype=_NARROW_RESULTS[x.dtype][work.dtype.is_complex])
    return execute(TORCH, work, torch.get_num_threads(), x)


class _Transform(torch.autograd.Function):
    @staticmethod
    def forward(context: Context, x: Tensor, request: Request) -> Tensor:
        context.request, context.is_complex = request, x.is_complex()
        return _compute(x.detach(), request)

    @staticmethod
    def backward(context: Context, gradient: Tensor) -> tuple[Tensor, None]:
        x = resized(_adjoint(widened(gradient), context.request), context.request.shape)
        return x if context.is_complex else x.real, None

    @staticmethod
    def jvp(context: Context, tangent: Tensor, _: None) -> Tensor:
        return transform(tangent, context.request)


def transform(x: Tensor, request: Request) -> Tensor:
    if not request.axes:
        return x
    return _Transform.apply(x, request) if needs_gradient(x) else _compute(x, request)
