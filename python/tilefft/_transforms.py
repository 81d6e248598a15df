"""The transforms of scipy.fft. Five signatures serve them all."""

import importlib.util
import operator
from collections.abc import Callable
from typing import Concatenate, ParamSpec, SupportsIndex

import numpy as np

from ._backend import hand_back
from ._dynamo import is_tracing, outside_graph
from ._frameworks import framework_of
from ._frameworks.base import Array, Framework, LongDoubleError
from ._naming import published
from ._plan import Plan, execute, execute_plan
from ._request import (
    Indices,
    Norm,
    Request,
    along_axes,
    along_axis,
    indices,
    thread_count,
    work_for,
)

P = ParamSpec("P")


def _transform(
    request: Request,
    framework: Framework,
    x: Array,
    overwrite_x: bool,
    workers: SupportsIndex | None,
    plan: Plan | None,
    out: Array,
) -> Array:
    if plan is not None:
        return execute_plan(plan, request, x, out)
    if not request.axes:
        if out is not None:
            raise ValueError("with out, at least 1 axis must be transformed")
        return x
    work = work_for(request, framework, x.dtype)
    if overwrite_x and out is None and isinstance(x, np.ndarray):
        fits = (x.shape, x.dtype) == (work.shape, work.dtype) and x.flags.writeable and x.flags.forc
        out = x if fits else None
    return execute(framework, work, thread_count(workers, work.shape), x, out)


def _fourier_1d(
    kind: str,
    x: Array,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: SupportsIndex | None = None,
    *,
    plan: Plan | None = None,
    out: Array = None,
) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    n = None if n is None else operator.index(n)
    request = along_axis(kind, x.shape, n, operator.index(axis), norm)
    return _transform(request, framework, x, overwrite_x, workers, plan, out)


def _fourier_nd(
    kind: str,
    x: Array,
    s: Indices = None,
    axes: Indices = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: SupportsIndex | None = None,
    *,
    plan: Plan | None = None,
    out: Array = None,
) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    request = along_axes(kind, x.shape, indices(s, "shape"), indices(axes, "axes"), norm)
    return _transform(request, framework, x, overwrite_x, workers, plan, out)


def _fourier_2d(
    kind: str,
    x: Array,
    s: Indices = None,
    axes: Indices = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: SupportsIndex | None = None,
    *,
    plan: Plan | None = None,
    out: Array = None,
) -> Array:
    return _fourier_nd(kind, x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


def _trigonometric_1d(
    kind: str,
    x: Array,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: SupportsIndex | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array = None,
) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    n = None if n is None else operator.index(n)
    request = along_axis(kind, x.shape, n, operator.index(axis), norm, type, orthogonalize)
    return _transform(request, framework, x, overwrite_x, workers, None, out)


def _trigonometric_nd(
    kind: str,
    x: Array,
    type: int = 2,
    s: Indices = None,
    axes: Indices = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: SupportsIndex | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array = None,
) -> Array:
    framework = framework_of(x)
    x = framework.adopt(x)
    s, axes = indices(s, "shape"), indices(axes, "axes")
    request = along_axes(kind, x.shape, s, axes, norm, type, orthogonalize)
    return _transform(request, framework, x, overwrite_x, workers, None, out)


def _public(name: str, form: Callable[Concatenate[str, P], Array]) -> Callable[P, Array]:
    kind = name.rstrip("2n")

    def function(*args: P.args, **kwargs: P.kwargs) -> Array:
        if is_tracing():  # As a decorator, this would add a call to the shortest transforms.
            return outside_graph(function)(*args, **kwargs)
        try:
            return form(kind, *args, **kwargs)
        except LongDoubleError:
            if importlib.util.find_spec("scipy") is None:
                raise
        return hand_back(name, args, kwargs)

    return published(function, "tilefft", name, form, f"scipy.fft.{name}")


fft = _public("fft", _fourier_1d)
ifft = _public("ifft", _fourier_1d)
rfft = _public("rfft", _fourier_1d)
irfft = _public("irfft", _fourier_1d)
hfft = _public("hfft", _fourier_1d)
ihfft = _public("ihfft", _fourier_1d)
fft2 = _public("fft2", _fourier_2d)
ifft2 = _public("ifft2", _fourier_2d)
rfft2 = _public("rfft2", _fourier_2d)
irfft2 = _public("irfft2", _fourier_2d)
hfft2 = _public("hfft2", _fourier_2d)
ihfft2 = _public("ihfft2", _fourier_2d)
fftn = _public("fftn", _fourier_nd)
ifftn = _public("ifftn", _fourier_nd)
rfftn = _public("rfftn", _fourier_nd)
irfftn = _public("irfftn", _fourier_nd)
hfftn = _public("hfftn", _fourier_nd)
ihfftn = _public("ihfftn", _fourier_nd)
dct = _public("dct", _trigonometric_1d)
idct = _public("idct", _trigonometric_1d)
dst = _public("dst", _trigonometric_1d)
idst = _public("idst", _trigonometric_1d)
dctn = _public("dctn", _trigonometric_nd)
idctn = _public("idctn", _trigonometric_nd)
dstn = _public("dstn", _trigonometric_nd)
idstn = _public("idstn", _trigonometric_nd)
