"""The operator `tilefft::convolve`. Each operand's gradient is a correlation with the other."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from .._frameworks.torch_arrays import FRAMEWORK as TORCH
from .._frameworks.torch_arrays import materialized
from .._request import Indices, Shape, indices
from .._signal import Mode, check_mode, convolve_adopted, convolved_axes, convolved_shape
from ._operators import Context, Node, check_type, define, floating, widened, with_outer_tangents


def _result_type(x: Tensor, taps: Tensor) -> torch.dtype:
    if x.device != taps.device:
        raise ValueError(f"in1 is on {x.device}, and in2 on {taps.device}; move one")
    check_type(x.dtype)
    check_type(taps.dtype)
    return torch.promote_types(x.dtype, taps.dtype)


def _compute(x: Tensor, taps: Tensor, mode: Mode, dim: Sequence[int] | None) -> Tensor:
    dtype = _result_type(x, taps)
    x, taps = widened(materialized(x)), widened(materialized(taps))
    result = convolve_adopted(TORCH, x, taps, mode, dim, torch.get_num_threads())
    # Autograd forbids changing a view that a node returns, and the result may be one.
    return result.contiguous().to(dtype).detach()


def _empty_result(x: Tensor, taps: Tensor, mode: Mode, dim: Sequence[int] | None) -> Tensor:
    shape = convolved_shape(x.shape, taps.shape, convolved_axes(x.shape, taps.shape, dim), mode)
    return x.new_empty(shape, dtype=_result_type(x, taps))


def _batched(
    _: object,
    batch_axes: Sequence[int | None],
    x: Tensor,
    taps: Tensor,
    mode: Mode,
    dim: Sequence[int] | None,
) -> tuple[Tensor, int]:
    """The batch is one more axis to broadcast."""
    x, taps = (
        operand.unsqueeze(0) if axis is None else operand.movedim(axis, 0)
        for operand, axis in zip((x, taps), batch_axes, strict=False)
    )
    axes = [axis + 1 for axis in convolved_axes(x.shape[1:], taps.shape[1:], dim)]
    return _convolve(x, taps, mode, axes) if axes else x * taps, 0


def _as_full(y: Tensor, first: Shape, second: Shape, axes: Shape, mode: Mode) -> Tensor:
    """The adjoint of taking a mode's outputs from those of the full convolution."""
    for axis in axes:
        n, m = first[axis], second[axis]
        if mode == "circular":
            y = torch.cat([y, y.narrow(axis, 0, m - 1)], axis)
        elif mode != "full":
            before = (m - 1) // 2 if mode == "same" else min(n, m) - 1
            after = n + m - 1 - before - y.shape[axis]
            y = torch.nn.functional.pad(y, [0, 0] * (y.ndim - 1 - axis) + [before, after])
    return y


class _Convolution(Node):
    @staticmethod
    def setup_context(context: Context, inputs: tuple[Any, ...], output: Tensor) -> None:
        _, x, taps, context.mode, context.dim = inputs
        context.save_for_backward(x, taps)
        context.save_for_forward(x, taps)

    @staticmethod
    def backward(context: Context, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, taps = context.saved_tensors
        if gradient.numel() == 0:
            return None, torch.zeros_like(x), torch.zeros_like(taps), None, None
        axes = convolved_axes(x.shape, taps.shape, context.dim)
        full = _as_full(widened(gradient), x.shape, taps.shape, axes, context.mode)

        def of(operand: Tensor, other: Tensor) -> Tensor:
            each = _convolve(full, widened(other).flip(axes).conj(), "valid", context.dim)
            return (each if operand.is_complex() else each.real).sum_to_size(operand.shape)

        _, needs_x, needs_taps, *_ = context.needs_input_grad
        gradients = of(x, taps) if needs_x else None, of(taps, x) if needs_taps else None
        return None, *gradients, None, None

    @staticmethod
    @with_outer_tangents
    def jvp(
        context: Context, _: None, x_tangent: Tensor, taps_tangent: Tensor, *__: None
    ) -> Tensor:
        x, taps = (unpack_dual(operand, level=0).primal for operand in context.saved_tensors)
        settings = context.mode, context.dim
        return _convolve(x_tangent, taps, *settings) + _convolve(x, taps_tangent, *settings)


_convolve = define(
    "convolve(Tensor x, Tensor taps, str mode, int[]? dim) -> Tensor",
    compute=_compute,
    empty_result=_empty_result,
    batched=_batched,
    node=_Convolution,
    tags=(torch.Tag.cudagraph_unsafe,),  # It waits for the filter's transform.
)


def convolve(in1: Tensor, in2: Tensor, mode: Mode = "full", dim: Indices = None) -> Tensor:
    """`tilefft.convolve` along the axes `dim`, with gradients for both tensors.

    The result has the type to which PyTorch promotes the two.
    """
    check_mode(mode)
    return _convolve(floating(in1), floating(in2), mode, indices(dim, "dim"))
