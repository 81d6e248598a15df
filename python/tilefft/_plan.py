"""Running a request, and keeping its plan."""

from numbers import Integral
from typing import SupportsIndex, cast

import numpy as np

from . import _core
from ._dynamo import untraced
from ._frameworks import framework_of
from ._frameworks.base import Array, Framework, Work
from ._request import (
    Indices,
    Norm,
    Request,
    along_axes,
    check_kind,
    indices,
    thread_count,
    work_for,
)


def execute(framework: Framework, work: Work, threads: int, x: Array, out: Array = None) -> Array:
    """Runs a transform's work on an adopted array."""
    if 0 in x.shape:  # The library pads only an axis that has an element. Any result is zero.
        shape = [n or min(m, 1) for n, m in zip(x.shape, work.shape, strict=True)]
        x = framework.copy(np.zeros(shape), x.dtype, x)
    if out is None:
        return framework.compute(work, threads, (x,))
    framework.compute_into(work, threads, (x,), out)
    return out


def _looks_like_a_shape(like: object) -> bool:
    return all(
        isinstance(n, Integral) for n in (like if isinstance(like, tuple | list) else [like])
    )


class Plan:
    """One transform, committed ahead of its calls and kept whatever the plan cache drops.

    Making it runs the transform once, on `like`, which is left as it was. Any thread may call it.

    Parameters
    ----------
    kind : str
        "fft", "rfft", "hfft", "dct" or "dst", or the inverse of one, such as "irfft".
    like : array
        Has the shape, type, strides and device of the arrays to come. Other strides and devices
        work too, with plans from the cache. A shape alone is a TypeError.
    s, axes, norm, type, orthogonalize, workers
        As in `fftn` and `dctn`, but `axes` is the last axis by default.
    measure : bool
        On a GPU, times the best few ways to run it and saves the winner. This takes seconds.

    Examples
    --------
    >>> plan = tilefft.Plan("rfft", frames, norm="ortho")
    >>> spectra = plan(frames)
    """

    @untraced
    def __init__(
        self,
        kind: str,
        like: Array,
        s: Indices = None,
        axes: Indices = -1,
        norm: Norm = None,
        *,
        type: int = 2,
        orthogonalize: bool | None = None,
        workers: SupportsIndex | None = None,
        measure: bool = False,
    ) -> None:
        check_kind(kind)
        if _looks_like_a_shape(like):
            raise TypeError(
                f"like is {like!r}, which looks like a shape; "
                f"give an array of that shape, such as numpy.zeros({like!r}, dtype)"
            )
        self._framework = framework_of(like)
        like = self._framework.adopt(like)
        self._dtype = like.dtype
        self._request = along_axes(
            kind, like.shape, indices(s, "s"), indices(axes, "axes"), norm, type, orthogonalize
        )
        if not self._request.axes:
            raise ValueError("at least 1 axis must be transformed")
        work = work_for(self._request, self._framework, like.dtype)
        self._threads = thread_count(workers, work.shape)
        self._step = cast(_core.Transform, work.step).keeping(bool(measure))
        self._work = work._replace(step=self._step)
        self._framework.wait_for_step(self(like))

    @untraced
    def __call__(self, x: Array, *, out: Array = None) -> Array:
        """Transforms `x`, which has the shape and type of `like`. `out` is as in `fft`."""
        framework = framework_of(x)
        x = framework.adopt(x)
        if (framework, x.shape, x.dtype) != (self._framework, self._request.shape, self._dtype):
            raise ValueError(
                f"x is a {x.dtype} {type(x).__name__} of shape {tuple(x.shape)}, "
                f"which does not fit {self!r}"
            )
        return execute(framework, self._work, self._threads, x, out)

    def __repr__(self) -> str:
        kind, shape, axes, lengths, norm, *_ = self._request
        return (
            f"<tilefft.Plan {kind} of {self._framework.xp.__name__} {self._dtype} {shape}, "
            f"s={lengths}, axes={axes}, norm={norm!r}>"
        )

    @property
    def workspace_bytes(self) -> int:
        """The memory that one call needs beside its input and output."""
        return self._step.workspace_bytes()

    def explain(self) -> str:
        """The passes, radices, workspace and memory traffic, in words for people."""
        return self._step.explain()


def execute_plan(plan: object, request: Request, x: Array, out: Array) -> Array:
    """Serves the `plan` argument of the transforms."""
    if not isinstance(plan, Plan):
        raise NotImplementedError(f"plan is a {type(plan).__name__}; give a tilefft.Plan or None")
    if request != plan._request:
        raise ValueError(f"the call's arguments do not fit {plan!r}")
    return plan(x, out=out)
