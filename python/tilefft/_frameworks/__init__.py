"""Tells which library an array is from. Only NumPy is imported before one of its arrays comes."""

import functools
import importlib
import sys
from typing import cast

import numpy as np

from .base import Array, Framework
from .numpy_arrays import FRAMEWORK as NUMPY

_ARRAY_CLASSES = {"torch": "Tensor", "cupy": "ndarray", "jax": "Array"}


@functools.cache
def _load(library: str) -> Framework:
    return cast(Framework, importlib.import_module(f"{__name__}.{library}_arrays").FRAMEWORK)


def framework_of(x: Array) -> Framework:
    if type(x) is not np.ndarray:
        for library, array_class in _ARRAY_CLASSES.items():
            if isinstance(x, getattr(sys.modules.get(library), array_class, ())):
                return _load(library)
    return NUMPY
