"""The operator `tilefft::transform`. It is linear, so its gradient is its adjoint.

It takes the user's arguments with their defaults still open, so that a trace is right for any
shape. `name` is that of a transform along one axis or along any, such as "rfft" or "rfftn".
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from .._frameworks.base import Work
from .._frameworks.torch_arrays import FRAMEWORK as TORCH
from .._frameworks.torch_arrays import materialized
from .._plan import execute
from .._request import (
    FROM_REAL,
    TO_REAL,
    TRIGONOMETRIC,
    Norm,
    Request,
    Shape,
    along_axes,
    along_axis,
    check_kind,
    result_of,
    work_for,
)
from ._operators import LIBRARY, Context, Node, check_type, define, widened, with_outer_tangents

Integers: TypeAlias = Sequence[int] | None
Ends: TypeAlias = tuple[int, int]
"""A count of elements at the start of an axis, and one at its end."""

_ADJOINT_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
# The type of a real result and of a complex one, for the inputs that keep their 16 bits.
_NARROW_RESULTS = {
    torch.float16: (torch.float16, torch.complex32),
    torch.complex32: (torch.float16, torch.complex32),
    torch.bfloat16: (torch.bfloat16, torch.complex64),
}
_NEITHER, _FIRST, _LAST, _BOTH = (0, 0), (1, 0), (0, 1), (1, 1)
# The orthogonal form of each of these multiplies those inputs by the root of 2, and divides those
# outputs by it.
_WEIGHTED_ENDS: dict[tuple[str, int], tuple[Ends, Ends]] = {
    ("dct", 1): (_BOTH, _BOTH),
    ("dct", 2): (_NEITHER, _FIRST),
    ("dct", 3): (_FIRST, _NEITHER),
    ("dst", 2): (_NEITHER, _LAST),
    ("dst", 3): (_LAST, _NEITHER),
}


def _request(
    shape: Shape,
    name: str,
    s: Integers,
    dim: Integers,
    norm: Norm,
    type: int,
    orthogonalize: bool | None,
) -> Request:
    """Any length may be a symbol. Those cannot be hashed, so this goes around the caches."""
    kind = name.removesuffix("n")
    check_kind(kind)
    if name == kind:
        n, axis = s[0] if s else None, dim[0] if dim else -1
        return along_axis.__wrapped__(kind, shape, n, axis, norm, type, orthogonalize)
    along = functools.partial(along_axes.__wrapped__, kind, shape)
    request = along(_as_tuple(s), _as_tuple(dim), norm, type, orthogonalize)
    if kind in TO_REAL and s and s[-1] == -1:  # To PyTorch, unlike SciPy, that means the default.
        *others, bins = request.lengths
        request = along((*others, 2 * bins - 2), request.axes, norm)
    return request


def _as_tuple(values: Integers) -> Shape | None:
    return None if values is None else tuple(values)


def _result_type(request: Request, dtype: torch.dtype) -> torch.dtype:
    check_type(dtype)
    result = TORCH.dtype(result_of(request, TORCH.name_of(dtype))[1])
    return _NARROW_RESULTS[dtype][result.is_complex] if dtype in _NARROW_RESULTS else result


@functools.lru_cache(maxsize=1024, typed=True)
def _work(dtype: torch.dtype, shape: Shape, *settings: Any) -> Work | None:  # noqa: ANN401
    """None if no axis is transformed."""
    request = _request(shape, *settings)
    if not request.axes:
        return None
    return work_for(request, TORCH, dtype)._replace(dtype=_result_type(request, dtype))


def _compute(x: Tensor, name: str, s: Integers, dim: Integers, *others: object) -> Tensor:
    work = _work(x.dtype, x.shape, name, _as_tuple(s), _as_tuple(dim), *others)
    x = materialized(x)
    if work is None:
        return x.clone(memory_format=torch.contiguous_format)
    return execute(TORCH, work, torch.get_num_threads(), x)


def _empty_result(x: Tensor, *settings: Any) -> Tensor:  # noqa: ANN401
    request = _request(x.shape, *settings)
    if not request.axes:
        return x.new_empty(x.shape)
    shape, _ = result_of(request, TORCH.name_of(x.dtype))
    return x.new_empty(shape, dtype=_result_type(request, x.dtype))


def _run(x: Tensor, request: Request) -> Tensor:
    kind, _, axes, lengths, *others = request
    return transform(x, f"{kind}n", lengths, axes, *others)


def _batched(_: object, batch_axes: Shape, x: Tensor, *settings: Any) -> tuple[Tensor, int]:  # noqa: ANN401
    x = x.movedim(batch_axes[0], 0)
    request = _request(x.shape[1:], *settings)
    return _run(x, request._replace(axes=tuple(axis + 1 for axis in request.axes))), 0


def _resized(x: Tensor, shape: Shape, axes: Shape) -> Tensor:
    """Cropped, or padded with zeros, at the end of each of the axes."""
    for axis in axes:
        missing = shape[axis] - x.shape[axis]
        if missing < 0:
            x = x.narrow(axis, 0, shape[axis])
        elif missing > 0:
            x = torch.nn.functional.pad(x, [0, 0] * (x.ndim - 1 - axis) + [0, missing])
    return x


def _weighted(x: Tensor, axes: Shape, ends: Ends, *, outer: float = 1, inner: float = 1) -> Tensor:
    """Multiplies the ends of each of the axes by `outer`, and the rest by `inner`."""
    if inner == 1 and ends == _NEITHER:
        return x
    for axis in axes:
        # Nothing is copied from the host, so a CUDA graph can capture this.
        count = x.shape[axis] - sum(ends)
        middle = torch.full([count], inner, dtype=x.dtype.to_real(), device=x.device)
        weights = torch.nn.functional.pad(middle, ends, value=outer)
        x = x * weights.reshape([-1] + [1] * (x.ndim - 1 - axis))
    return x


def _adjoint(y: Tensor, request: Request) -> Tensor:
    """The inverse transform with the other scale, where all the elements weigh the same."""
    kind, axes = request.kind, request.axes
    is_inverse = kind.startswith("i")
    inverse = request._replace(
        kind=kind[1:] if is_inverse else f"i{kind}",
        norm=_ADJOINT_NORM[request.norm],
        orthogonalize=True,
    )
    if kind in FROM_REAL + TO_REAL:
        # Each bin of a half spectrum stands for its mirror image too, but for bins 0 and n / 2.
        unpaired = (1, 1 - request.lengths[-1] % 2)
        if kind in FROM_REAL:
            return _run(_weighted(y, axes[-1:], unpaired, inner=0.5), inverse)
        return _weighted(_run(y, inverse), axes[-1:], unpaired, inner=2)
    if kind in TRIGONOMETRIC and not request.orthogonalize:
        inputs, outputs = _WEIGHTED_ENDS.get((kind[-3:], request.type), (_NEITHER, _NEITHER))
        if is_inverse:
            inputs, outputs = outputs, inputs
        x = _run(_weighted(y, axes, outputs, outer=math.sqrt(2)), inverse)
        return _weighted(x, axes, inputs, outer=math.sqrt(0.5))
    return _run(y, inverse)


class _Transform(Node):
    @staticmethod
    def setup_context(context: Context, inputs: tuple[Any, ...], output: Tensor) -> None:
        _, x, *context.settings = inputs
        context.shape, context.is_complex = x.shape, x.is_complex()

    @staticmethod
    def backward(context: Context, gradient: Tensor) -> tuple[Tensor | None, ...]:
        request = _request(context.shape, *context.settings)
        x = _resized(_adjoint(widened(gradient), request), request.shape, request.axes)
        return None, x if context.is_complex else x.real, *[None] * len(context.settings)

    @staticmethod
    @with_outer_tangents
    def jvp(context: Context, _: None, tangent: Tensor, *__: None) -> Tensor:
        return transform(tangent, *context.settings)


_SETTINGS = "int[]? dim, str? norm, int type, bool? orthogonalize"
transform = define(
    f"transform(Tensor x, str name, SymInt[]? s, {_SETTINGS}) -> Tensor",
    compute=_compute,
    empty_result=_empty_result,
    batched=_batched,
    node=_Transform,
)


def _with_traced_lengths(x: Tensor, name: str, s: Tensor, *others: object) -> Tensor:
    return transform(x, name, s.tolist(), *others)


# torch.jit.trace follows a length such as x.shape[-1] only while it is a tensor.
LIBRARY.define(
    f"transform_with_traced_lengths(Tensor x, str name, Tensor s, {_SETTINGS}) -> Tensor"
)
LIBRARY.impl("transform_with_traced_lengths", _with_traced_lengths, "CompositeImplicitAutograd")
