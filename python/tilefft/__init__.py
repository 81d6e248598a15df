"""Fast Fourier transforms for NumPy, CuPy, PyTorch and JAX arrays, on CPUs and CUDA GPUs.

The transforms are those of `scipy.fft`. Each runs where its array lies, and returns the same kind
of array. This module is also a back end for SciPy, so that `scipy.signal` uses it unchanged::

    scipy.fft.set_global_backend(tilefft)

`tilefft.torch` has the transforms with autograd.
"""

from . import _core
from ._backend import __ua_domain__ as __ua_domain__
from ._backend import __ua_function__ as __ua_function__
from ._plan import Plan
from ._runtime import (
    Device,
    KernelCacheInfo,
    PlanCacheInfo,
    clear_kernel_cache,
    clear_plan_cache,
    devices,
    get_kernel_cache_info,
    get_plan_cache_info,
    next_fast_len,
    set_plan_cache_limits,
)
from ._signal import convolve, spectrogram
from ._transforms import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

__version__ = _core.version
__all__ = [
    "fft", "ifft", "rfft", "irfft", "hfft", "ihfft",
    "fft2", "ifft2", "rfft2", "irfft2", "hfft2", "ihfft2",
    "fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn",
    "dct", "idct", "dst", "idst", "dctn", "idctn", "dstn", "idstn",
    "convolve", "spectrogram", "next_fast_len", "Plan", "Device", "devices",
    "PlanCacheInfo", "get_plan_cache_info", "set_plan_cache_limits", "clear_plan_cache",
    "KernelCacheInfo", "get_kernel_cache_info", "clear_kernel_cache",
]  # fmt: skip
