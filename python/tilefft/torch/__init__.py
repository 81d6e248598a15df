"""The transforms of `torch.fft`, cosine and sine transforms, and convolution, with autograd.

They work at any length in half and bfloat16, with the arithmetic in float32. A half tensor gives a
half or complex32 result. A bfloat16 one gives bfloat16, or complex64 where the result is complex.
Integers take PyTorch's default type, and the CPU uses `torch.get_num_threads()` threads.
Under autocast, 16-bit inputs are promoted to float32.

They are operators of PyTorch, so `torch.compile`, `torch.export` and `torch.func` work on them.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Concatenate, ParamSpec

import torch
from torch import Tensor

from .._naming import published
from .._request import FOURIER, Indices, Norm, indices
from ._convolution import convolve
from ._operators import floating
from ._transform import transform

__all__ = [
    "fft", "ifft", "rfft", "irfft", "hfft", "ihfft",
    "fft2", "ifft2", "rfft2", "irfft2", "hfft2", "ihfft2",
    "fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn",
    "dct", "idct", "dst", "idst", "dctn", "idctn", "dstn", "idstn",
    "convolve",
]  # fmt: skip

P = ParamSpec("P")


def _transform(
    name: str, input: Tensor, type: int, s: tuple[Any, ...] | None, dim: Indices, norm: Norm
) -> Tensor:
    x, settings = floating(input), (dim, norm, operator.index(type), None)
    if s is not None:
        if torch.jit.is_tracing() and any(isinstance(n, Tensor) for n in s):
            lengths = torch.stack([torch.zeros((), dtype=torch.int64, device="cpu") + n for n in s])
            return torch.ops.tilefft.transform_with_traced_lengths(x, name, lengths, *settings)
        # To make an integer of a symbolic length would tie the compiled code to its value.
        s = tuple(n if isinstance(n, (int, torch.SymInt)) else operator.index(n) for n in s)
    return transform(x, name, s, *settings)


def _typed_1d(
    kind: str, input: Tensor, type: int = 2, n: int | None = None, dim: int = -1, norm: Norm = None
) -> Tensor:
    return _transform(kind, input, type, None if n is None else (n,), (operator.index(dim),), norm)


def _typed_nd(
    kind: str,
    input: Tensor,
    type: int = 2,
    s: Indices = None,
    dim: Indices = None,
    norm: Norm = None,
) -> Tensor:
    lengths = None if s is None else tuple(s) if isinstance(s, Iterable) else (s,)
    return _transform(f"{kind}n", input, type, lengths, indices(dim, "dim"), norm)


def _fourier_1d(
    kind: str, input: Tensor, n: int | None = None, dim: int = -1, norm: Norm = None
) -> Tensor:
    return _typed_1d(kind, input, 2, n, dim, norm)


def _fourier_2d(
    kind: str, input: Tensor, s: Indices = None, dim: Indices = (-2, -1), norm: Norm = None
) -> Tensor:
    return _typed_nd(kind, input, s=s, dim=dim, norm=norm)


def _fourier_nd(
    kind: str, input: Tensor, s: Indices = None, dim: Indices = None, norm: Norm = None
) -> Tensor:
    return _typed_nd(kind, input, s=s, dim=dim, norm=norm)


def _public(name: str, form: Callable[Concatenate[str, P], Tensor]) -> Callable[P, Tensor]:
    kind = name.rstrip("2n")

    def function(*args: P.args, **kwargs: P.kwargs) -> Tensor:
        return form(kind, *args, **kwargs)

    peer = f"torch.fft.{name}" if kind in FOURIER else f"scipy.fft.{name}"
    return published(function, __name__, name, form, peer)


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
dct = _public("dct", _typed_1d)
idct = _public("idct", _typed_1d)
dst = _public("dst", _typed_1d)
idst = _public("idst", _typed_1d)
dctn = _public("dctn", _typed_nd)
idctn = _public("idctn", _typed_nd)
dstn = _public("dstn", _typed_nd)
idstn = _public("idstn", _typed_nd)
