"""Keeps Dynamo, the tracer of `torch.compile`, out of the plain functions.

It would follow them to the compiled module, and take their NumPy arrays for tensors on the way.
"""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")


def is_tracing() -> bool:
    return "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def outside_graph(function: Callable[P, R]) -> Callable[P, R]:
    """While Dynamo traces, a call of the result breaks the graph and runs as ordinary Python."""
    return cast(Callable[P, R], sys.modules["torch"].compiler.disable(function))


def untraced(function: Callable[P, R]) -> Callable[P, R]:
    """`torch.compiler.disable` as a decorator that does not import PyTorch."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        return (outside_graph(function) if is_tracing() else function)(*args, **kwargs)

    return wrapper
