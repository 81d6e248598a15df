"""What the package asks of an array library."""

import abc
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import _core, _nvrtc

Array: TypeAlias = Any
"""A NumPy, CuPy, PyTorch or JAX array. An argument may also be anything that NumPy converts."""
DType: TypeAlias = Any

CPU = _core.Queue.cpu()


def cuda_queue(
    ordinal: int, stream: int, allocate: Callable[[int], tuple[int, object]] | None
) -> _core.Queue:
    """`allocate(bytes)` gives workspace, ordered by the stream: its address, and its owner.

    A default stream belongs to the current device, so make that the one of this ordinal.
    """
    _nvrtc.preload()
    return _core.Queue.cuda(ordinal, stream, allocate)


class LongDoubleError(TypeError):
    """The array is of a precision that only SciPy has."""


class Work(NamedTuple):
    """A step, and the array that it writes."""

    step: _core.Step
    shape: tuple[int, ...]
    dtype: DType


class Framework(abc.ABC):
    """An array library."""

    xp: Any
    """Its module, for the dtypes and the functions that all have under NumPy's names."""

    @abc.abstractmethod
    def adopt(self, x: Array) -> Array:
        """`x` with a floating-point type that a step can read."""

    @abc.abstractmethod
    def copy(self, x: Array, dtype: DType, like: Array) -> Array:
        """A packed copy on the device of `like`, of one of its own arrays or of NumPy's."""

    @abc.abstractmethod
    def compute(self, work: Work, threads: int, inputs: Sequence[Array]) -> Array:
        """Runs the work into a new array."""

    @abc.abstractmethod
    def compute_into(self, work: Work, threads: int, inputs: Sequence[Array], out: Array) -> None:
        """Runs the work into the user's array, which may overlap an input."""

    @abc.abstractmethod
    def wait_for_step(self, result: Array) -> None:
        """Returns once the step that makes `result` has been called. A GPU may still be busy."""

    def name_of(self, dtype: DType) -> str:
        """Such as "float32"."""
        return str(dtype).removeprefix("torch.")

    def dtype(self, name: str) -> DType:
        return self.xp.dtype(name)


class WritableFramework(Framework):
    """A library whose arrays a step can write."""

    array_type: Any

    @abc.abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: DType, like: Array) -> Array:
        """A packed array on the device of `like`."""

    @abc.abstractmethod
    def run(self, step: _core.Step, threads: int, out: Array, inputs: Sequence[Array]) -> bool:
        """`Step.run`, in order with the library's own work on the device of `out`."""

    def wait_for_step(self, result: Array) -> None:
        """`compute` has called it."""

    def can_write(self, out: Array, like: Array) -> bool:
        """Whether a step that reads `like` may be given the memory of the user's `out`."""
        return True

    def assign(self, out: Array, values: Array) -> None:
        self.xp.copyto(out, values, casting="same_kind")

    def compute(self, work: Work, threads: int, inputs: Sequence[Array]) -> Array:
        out = self.empty(work.shape, work.dtype, inputs[0])
        if not self.run(work.step, threads, out, inputs):  # An input is misaligned.
            copies = [self.copy(x, x.dtype, x) for x in inputs]
            if not self.run(work.step, threads, out, copies):
                raise TypeError(f"cannot read this {type(inputs[0]).__name__} through DLPack")
        return out

    def compute_into(self, work: Work, threads: int, inputs: Sequence[Array], out: Array) -> None:
        if not isinstance(out, self.array_type):
            raise TypeError(f"out is a {type(out).__name__}; give the same kind of array as x")
        if out.shape != work.shape:
            raise ValueError(f"out has the shape {tuple(out.shape)}; the result has {work.shape}")
        is_direct = self.can_write(out, inputs[0]) and out.dtype == work.dtype
        if not (is_direct and self.run(work.step, threads, out, inputs)):
            self.assign(out, self.compute(work, threads, inputs))
