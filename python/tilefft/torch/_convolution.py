"""Convolution as a node of autograd. Each operand's gradient is a correlation with the other."""

import torch
from torch import Tensor

from .. import _signal
from .._request import Indices, Shape
from .._signal import Mode
from ._transform import Context, floating, untraced, widened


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


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(context: Context, x: Tensor, taps: Tensor, mode: Mode, axes: Shape) -> Tensor:
        context.save_for_backward(x, taps)
        context.save_for_forward(x, taps)
        context.mode, context.axes = mode, axes
        # Autograd forbids changing a view that a node returns, and the result may be one.
        return _signal.convolve(
            x.detach(), taps.detach(), mode, axes or None, workers=torch.get_num_threads()
        ).detach()

    @staticmethod
    def backward(context: Context, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, taps = context.saved_tensors
        axes = context.axes
        if gradient.numel() == 0:
            return torch.zeros_like(x), torch.zeros_like(taps), None, None
        full = _as_full(gradient, x.shape, taps.shape, axes, context.mode)

        def of(operand: Tensor, other: Tensor) -> Tensor:
            each = _Convolution.apply(full, other.flip(axes).conj(), "valid", axes)
            return (each if operand.is_complex() else each.real).sum_to_size(operand.shape)

        needs_x, needs_taps, *_ = context.needs_input_grad
        return of(x, taps) if needs_x else None, of(taps, x) if needs_taps else None, None, None

    @staticmethod
    def jvp(context: Context, x_tangent: Tensor, taps_tangent: Tensor, *_: None) -> Tensor:
        x, taps = context.saved_tensors
        settings = context.mode, context.axes
        by_x = _Convolution.apply(x_tangent, taps, *settings)
        return by_x + _Convolution.apply(x, taps_tangent, *settings)


def _apply(x: Tensor, taps: Tensor, mode: Mode, dim: Indices) -> Tensor:
    axes = _signal.convolved_axes(tuple(x.shape), tuple(taps.shape), dim)
    return _Convolution.apply(x, taps, mode, axes)


def convolve(in1: Tensor, in2: Tensor, mode: Mode = "full", dim: Indices = None) -> Tensor:
    """`tilefft.convolve` along the axes `dim`, with gradients for both tensors.

    The result has the type to which PyTorch promotes the two.
    """
    x, taps = floating(in1), floating(in2)
    if x.device != taps.device:
        raise ValueError(f"in1 is on {x.device}, and in2 on {taps.device}; move one")
    result = untraced(_apply)(widened(x), widened(taps), mode, dim)
    return result.to(torch.promote_types(x.dtype, taps.dtype))
