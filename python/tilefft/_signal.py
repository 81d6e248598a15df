"""Convolution and spectrograms, on the library's fused kernels."""

import functools
import math
import operator
from typing import Literal, SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._dynamo import untraced
from ._frameworks import framework_of
from ._frameworks.base import Array, Framework, Work
from ._frameworks.numpy_arrays import FRAMEWORK as NUMPY
from ._request import (
    Indices,
    Shape,
    checked_axes,
    checked_axis,
    indices,
    result_name,
    thread_count,
)
from ._runtime import MAX_ELEMENTS

Mode: TypeAlias = Literal["full", "same", "valid", "circular"]
_MODES = list(_core.Mode.__members__)

# Equal calls share a step, so that JAX finds the code that it compiled for them.
_convolution = functools.cache(_core.Convolution)
_spectrogram = functools.lru_cache(_core.Spectrogram)


def _adopt_second(values: Array, name: str, framework: Framework) -> Array:
    own = framework_of(values)
    if own not in (framework, NUMPY):
        raise TypeError(
            f"{name} is from {own.xp.__name__}, and the first array from {framework.xp.__name__}"
        )
    return own.adopt(values)


def _type_name(x: Array) -> str:
    return framework_of(x).name_of(x.dtype)


def check_mode(mode: Mode) -> None:
    if mode not in _MODES:
        raise ValueError(f"mode is {mode!r}; it must be one of {_MODES}")


def convolved_axes(first: Shape, second: Shape, axes: Indices) -> Shape:
    if len(first) != len(second):
        raise ValueError(f"in1 and in2 should have the same dimensionality, not {first}, {second}")
    given = indices(axes, "axes")
    if given == ():
        raise ValueError("when provided, axes cannot be empty")
    return tuple(range(len(first)) if given is None else sorted(checked_axes(given, len(first))))


def convolved_shape(first: Shape, second: Shape, axes: Shape, mode: Mode) -> Shape:
    shape = []
    for axis, (n, m) in enumerate(zip(first, second, strict=True)):
        if axis not in axes:
            if n != m and 1 not in (n, m):
                raise ValueError(f"incompatible shapes for in1 and in2: {first} and {second}")
            shape.append(m if n == 1 else n)
        elif 0 in (n, m):
            shape.append(0)
        elif mode == "circular" and m > n:
            raise ValueError(f"in circular mode, in2 {second} must not be longer than in1 {first}")
        else:
            shape.append({"full": n + m - 1, "valid": abs(n - m) + 1}.get(mode, n))
    return tuple(shape)


def _convolve(
    framework: Framework, x: Array, taps: Array, work: Work, axes: Shape, threads: int
) -> Array:
    """Gives the step signals of shape (groups, filters, ...), and taps of (filters, ...)."""
    xp = framework.xp
    others = [axis for axis in range(x.ndim) if axis not in axes]
    shared = [axis for axis in others if taps.shape[axis] == 1]
    own = [axis for axis in others if axis not in shared]
    order, in_order = (*shared, *own, *axes), tuple(range(x.ndim))
    groups, filters = (math.prod(work.shape[axis] for axis in part) for part in (shared, own))

    def arranged(values: Array, *batch: int) -> Array:
        lengths = [values.shape[axis] for axis in axes]
        return xp.moveaxis(values, order, in_order).reshape((*batch, *lengths))

    whole = tuple(x.shape[axis] if axis in axes else work.shape[axis] for axis in in_order)
    signals = arranged(xp.broadcast_to(x, whole), groups, filters)
    if x.dtype != work.dtype:
        signals = framework.copy(signals, work.dtype, x)
    packed = framework.copy(arranged(taps, filters), work.dtype, x)
    flat = work._replace(shape=(groups, filters, *(work.shape[axis] for axis in axes)))
    result = framework.compute(flat, threads, (signals, packed))
    return xp.moveaxis(result.reshape([work.shape[axis] for axis in order]), in_order, order)


@untraced
def convolve(
    in1: Array,
    in2: Array,
    mode: Mode = "full",
    axes: Indices = None,
    *,
    workers: SupportsIndex | None = None,
) -> Array:
    """The convolution of two arrays of the same rank, as `scipy.signal.fftconvolve` gives it.

    Parameters
    ----------
    in1
        A NumPy, CuPy, PyTorch or JAX array. The result is of that kind, on the same device.
    in2
        The same kind of array, or what NumPy converts. The result has the wider of their types,
        and at least float32.
    mode
        For lengths n and m: "full" gives n + m - 1 outputs, "same" the middle n, "valid" those
        that use no padding, and "circular" the n of an `in1` that wraps around.
    axes
        The axes to convolve along; by default, all. The others are broadcast.
    workers
        As in `fft`.
    """
    check_mode(mode)
    framework = framework_of(in1)
    x, taps = framework.adopt(in1), _adopt_second(in2, "in2", framework)
    return convolve_adopted(framework, x, taps, mode, axes, workers)


def convolve_adopted(
    framework: Framework,
    x: Array,
    taps: Array,
    mode: Mode,
    axes: Indices,
    workers: SupportsIndex | None,
) -> Array:
    """`convolve` of adopted arrays. The taps are the framework's or NumPy's."""
    names = (_type_name(x), _type_name(taps))
    is_complex = any(name.startswith("complex") for name in names)
    widest = np.result_type(*(result_name(name, is_complex) for name in names))
    dtype = framework.dtype(widest.name)
    if framework_of(taps) is not framework:
        taps = framework.copy(taps, dtype, x)

    along = convolved_axes(tuple(x.shape), tuple(taps.shape), axes)
    shape = convolved_shape(tuple(x.shape), tuple(taps.shape), along, mode)
    threads = thread_count(workers, shape)
    if 0 in shape:
        return framework.copy(np.zeros(shape), dtype, x)

    # Where the operands may change places, a length of 1 in either only scales the other.
    commutes = mode in ("full", "valid")
    along = tuple(d for d in along if taps.shape[d] > 1 and (x.shape[d] > 1 or not commutes))
    if not along:
        return framework.copy(x, dtype, x) * framework.copy(taps, dtype, x)
    if commutes and all(x.shape[d] <= taps.shape[d] for d in along):
        x, taps = framework.copy(taps, dtype, x), x
    if mode == "valid" and any(x.shape[d] < taps.shape[d] for d in along):
        raise ValueError("in valid mode, one array must be at least as large along every axis")
    work = Work(_convolution(_core.Mode[mode]), shape, dtype)
    return _convolve(framework, x, taps, work, along, threads)


@untraced
def spectrogram(
    x: Array,
    window: Array,
    hop: SupportsIndex,
    *,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    workers: SupportsIndex | None = None,
) -> Array:
    """The power spectrum of each frame: abs(rfft(window * frame, n)) ** 2, in one pass.

    Frame k starts at sample k * hop, and only whole frames count. Nothing is scaled or detrended.

    Parameters
    ----------
    x
        A NumPy, CuPy, PyTorch or JAX array. A complex one gives all n bins, as `fft` does.
    window
        Real weights, one for each sample of a frame.
    hop
        The samples from one frame to the next.
    n
        The length of the transform, to which a frame is padded. By default, the window's.
    axis
        The axis of time. In the result, two take its place: frames, then bins.
    workers
        As in `fft`.
    """
    framework = framework_of(x)
    x = framework.adopt(x)
    window = _adopt_second(window, "window", framework)
    if _type_name(window).startswith("complex"):
        raise TypeError(f"window must be real, and it holds {_type_name(window)}")
    axis, hop = checked_axis(operator.index(axis), x.ndim), operator.index(hop)
    samples = x.shape[axis]
    if window.ndim != 1 or not 1 <= len(window) <= samples:
        raise ValueError(
            f"window has the shape {tuple(window.shape)}; give one axis of 1 to {samples} weights"
        )
    if hop < 1:
        raise ValueError(f"hop is {hop}; it must be at least 1")
    n = len(window) if n is None else operator.index(n)
    if not len(window) <= n <= MAX_ELEMENTS:
        raise ValueError(f"n is {n}; it must be from the window's {len(window)} to 2**48")

    name = framework.name_of(x.dtype)
    dtype = framework.dtype(result_name(name, is_complex=False))
    frames = (samples - len(window)) // hop + 1
    bins = n if name.startswith("complex") else n // 2 + 1
    shape = (*x.shape[:axis], frames, bins, *x.shape[axis + 1 :])
    work = Work(_spectrogram(axis, min(hop, samples), n), shape, dtype)
    weights = framework.copy(window, dtype, x)
    return framework.compute(work, thread_count(workers, shape), (x, weights))
