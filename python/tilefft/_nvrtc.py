"""Finds NVRTC in NVIDIA's pip packages, which are on no path of the loader."""

import contextlib
import ctypes
import functools
import sys
from pathlib import Path


def pip_folders() -> list[Path]:
    """Such as nvidia/cuda_nvrtc/lib for CUDA 12, and nvidia/cu13/lib for CUDA 13."""
    files = [file for root in sys.path for file in Path(root).glob("nvidia/*/lib/libnvrtc.so.*")]
    return list(dict.fromkeys(file.parent.absolute() for file in files))


@functools.cache
def preload() -> None:
    """Loads them all. The library then opens, by name, one that suits the driver and the GPU."""
    for folder in pip_folders():
        for file in [*folder.glob("libnvrtc-builtins.so.*"), *folder.glob("libnvrtc.so.*")]:
            with contextlib.suppress(OSError):  # A toolkit may serve; the library says if not.
                ctypes.CDLL(str(file))
