"""Checks the arguments of a transform as SciPy does, and turns them into work."""

import functools
import math
import operator
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

from . import _core
from ._frameworks.base import DType, Framework, Work
from ._runtime import MAX_ELEMENTS

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Indices: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None
Shape: TypeAlias = tuple[int, ...]

FOURIER = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
TRIGONOMETRIC = ("dct", "idct", "dst", "idst")
FROM_REAL = ("rfft", "ihfft")
TO_REAL = ("irfft", "hfft")
INVERSE_TYPE = {1: 1, 2: 3, 3: 2, 4: 4}

_OPPOSITE_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_CPUS = os.cpu_count() or 1
_MAX_THREADS = 1024
_LEAST_SHARED_ELEMENTS = 1024  # No thread could help with fewer, and asking SciPy takes time.


class Request(NamedTuple):
    """A transform of an array of a known shape, with every default filled in."""

    kind: str
    shape: Shape
    axes: Shape
    lengths: Shape
    norm: str
    type: int
    orthogonalize: bool


def thread_count(workers: SupportsIndex | None, shape: Shape) -> int:
    """For a result of that shape."""
    if workers is None:
        if math.prod(shape) < _LEAST_SHARED_ELEMENTS:
            return 1
        # Nobody can have called set_workers unless that module is loaded.
        get_workers = getattr(sys.modules.get("scipy.fft"), "get_workers", None)
        return min(get_workers(), _MAX_THREADS) if get_workers else 1
    count = operator.index(workers)
    if count == 0:
        raise ValueError("workers must not be zero")
    if count < -_CPUS:
        raise ValueError(f"workers value out of range: it is {count}, and the least is {-_CPUS}")
    return min(count, _MAX_THREADS) if count > 0 else count + 1 + _CPUS


def indices(values: Any, name: str) -> Shape | None:  # noqa: ANN401
    if values is None:
        return None
    try:
        return tuple(map(operator.index, values if isinstance(values, Iterable) else [values]))
    except TypeError:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from None


def check_kind(kind: str) -> None:
    if kind not in FOURIER + TRIGONOMETRIC:
        raise ValueError(f"kind is {kind!r}; it must be one of {FOURIER + TRIGONOMETRIC}")


def checked_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise IndexError(f"axis {axis} is out of range for an array of {rank} dimensions")
    return axis % rank


def checked_axes(axes: Shape, rank: int) -> Shape:
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError(f"axes exceeds dimensionality of input: {axes} for {rank} dimensions")
    positive = tuple(axis % rank for axis in axes)
    if len(set(positive)) < len(axes):
        raise ValueError(f"all axes must be unique, and {axes} are not")
    return positive


def _request(
    kind: str,
    shape: Shape,
    axes: Shape,
    lengths: Shape,
    norm: Norm,
    type: int,
    orthogonalize: bool | None,
) -> Request:
    # PyTorch traces with symbols for lengths. A bound on those would restrict the traced program.
    points = math.prod(n for n in lengths if isinstance(n, int))
    if any(n < 1 for n in lengths) or points > MAX_ELEMENTS:
        raise ValueError(
            f"invalid number of data points ({list(lengths)}) specified: "
            "each must be at least 1, and their product at most 2**48"
        )
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    if operator.index(type) not in INVERSE_TYPE:
        raise ValueError(f"invalid type {type}: it must be 1, 2, 3 or 4")
    if type == 1 and kind in ("dct", "idct") and 1 in lengths:
        raise RuntimeError("a DCT of type 1 needs a length of at least 2")
    is_orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return Request(kind, tuple(shape), axes, lengths, norm or "backward", type, is_orthogonal)


_remember = functools.lru_cache(maxsize=1024, typed=True)


@_remember
def along_axis(
    kind: str,
    shape: Shape,
    n: int | None,
    axis: int,
    norm: Norm,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Request:
    axis = checked_axis(axis, len(shape))
    if n is None:
        n = 2 * shape[axis] - 2 if kind in TO_REAL else shape[axis]
    return _request(kind, shape, (axis,), (n,), norm, type, orthogonalize)


@_remember
def along_axes(
    kind: str,
    shape: Shape,
    s: Shape | None,
    axes: Shape | None,
    norm: Norm,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Request:
    rank = len(shape)
    if axes is None:
        if s is not None and len(s) > rank:
            raise ValueError(f"shape requires more axes than are present: {s} for {rank}")
        axes = tuple(range(0 if s is None else rank - len(s), rank))
    axes = checked_axes(axes, rank)
    if s is not None and len(s) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    if not axes and kind in FROM_REAL + TO_REAL:
        raise ValueError("at least 1 axis must be transformed")
    given = (-1,) * len(axes) if s is None else s
    lengths = [shape[axis] if n == -1 else n for n, axis in zip(given, axes, strict=True)]
    if s is None and kind in TO_REAL and lengths[-1] > 1:
        lengths[-1] = 2 * lengths[-1] - 2
    return _request(kind, shape, axes, tuple(lengths), norm, type, orthogonalize)


def result_name(name: str, is_complex: bool) -> str:
    """The real or complex type with the precision that `name` is computed in."""
    if name in ("float64", "complex128"):
        return "complex128" if is_complex else "float64"
    return "complex64" if is_complex else "float32"


@_remember
def _step_maker(
    kind: str, given_axes: Shape, given_norm: str, type: int, orthogonalize: bool
) -> Callable[[Shape], _core.Transform]:
    """Works out once all that does not depend on the lengths, which the result takes."""
    # The library wants the slowest axis first. That of a real transform's half spectrum stays last.
    is_real = kind in FROM_REAL + TO_REAL
    axes = [*sorted(given_axes[:-1]), given_axes[-1]] if is_real else sorted(given_axes)
    order = [given_axes.index(axis) for axis in axes]

    is_inverse = kind.startswith("i")
    # The library takes every trigonometric transform forward, and hfft as a backward one.
    is_forward = kind not in ("ifft", *TO_REAL)
    norm = _core.Norm[_OPPOSITE_NORM[given_norm] if is_inverse == is_forward else given_norm]
    if kind in FOURIER:
        return lambda lengths: _core.fourier(
            axes, [lengths[i] for i in order], norm, is_real, is_forward, "h" in kind
        )

    type = INVERSE_TYPE[type] if is_inverse else type
    is_sine = kind.endswith("dst")
    return lambda lengths: _core.trigonometric(
        axes, [lengths[i] for i in order], norm, is_sine, type, orthogonalize
    )


def result_of(request: Request, name: str) -> tuple[Shape, str]:
    """The result's shape and the name of its type, for an input of the type `name`."""
    is_complex = name.startswith("complex")
    if is_complex and request.kind in FROM_REAL:
        raise TypeError(f"x must be a real sequence, and it holds {name}")
    if request.kind in FOURIER:
        is_complex = request.kind not in TO_REAL

    shape = list(request.shape)
    for axis, length in zip(request.axes, request.lengths, strict=True):
        shape[axis] = length
    if request.kind in FROM_REAL:
        shape[request.axes[-1]] = request.lengths[-1] // 2 + 1
    return tuple(shape), result_name(name, is_complex)


@_remember
def work_for(request: Request, framework: Framework, dtype: DType) -> Work:
    """The request needs at least one axis."""
    shape, name = result_of(request, framework.name_of(dtype))
    kind, _, axes, lengths, norm, type, orthogonalize = request
    step = _step_maker(kind, axes, norm, type, orthogonalize)(lengths)
    return Work(step, shape, framework.dtype(name))
