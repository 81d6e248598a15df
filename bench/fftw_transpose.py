"""Times FFTW's idiom for a transpose, a guru plan of rank 0, in the drop-in and in FFTW itself.

Each argument is a folder that holds libfftw3.so.3 and libfftw3f.so.3. The two take turns on the
same arrays, a time is the median of the rounds, and a wrong result stops the run.
"""

import argparse
import ctypes
import functools
import itertools
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
FFTW_MEASURE, FFTW_FORWARD = 0, -1


def plan_transpose(folder: Path, source: Array, target: Array) -> Callable[[], None]:
    suffix = "f" if source.real.itemsize == 4 else ""
    library = ctypes.CDLL(str(folder.resolve() / f"libfftw3{suffix}.so.3"))
    is_complex = np.iscomplexobj(source)
    planner = library[f"fftw{suffix}_plan_guru_{'dft' if is_complex else 'r2r'}"]
    planner.restype = ctypes.c_void_p
    n = len(source)
    loops = (ctypes.c_int * 6)(n, n, 1, n, 1, n)  # Twice a count, an input and an output stride.
    arrays = [ctypes.c_void_p(array.ctypes.data) for array in (source, target)]
    plan = planner(0, None, 2, loops, *arrays, FFTW_FORWARD if is_complex else None, FFTW_MEASURE)
    if not plan:
        raise SystemExit(f"the library in {folder} made no plan")
    return functools.partial(library[f"fftw{suffix}_execute"], ctypes.c_void_p(plan))


def aligned_matrix(n: int, dtype: str) -> Array:
    size = n * n * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(n, n)


def seconds(call: Callable[[], None]) -> float:
    start = time.thread_time()
    call()
    return time.thread_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilefft", type=Path)
    parser.add_argument("fftw", type=Path)
    parser.add_argument("--side", type=int, default=1024)
    parser.add_argument("--rounds", type=int, default=41)
    arguments = parser.parse_args()
    n = arguments.side

    print(f"{n} x {n}. Times in µs: tilefft, FFTW, the ratio")
    dtypes = ["float32", "float64", "complex64", "complex128"]
    for dtype, in_place in itertools.product(dtypes, [False, True]):
        source = aligned_matrix(n, dtype)
        target = source if in_place else aligned_matrix(n, dtype)
        calls = [plan_transpose(lib, source, target) for lib in (arguments.tilefft, arguments.fftw)]
        for seed, call in enumerate(calls):
            values = np.random.default_rng(seed).random((n, 2 * n), source.real.dtype)
            source[...] = values = values.view(dtype)[:, :n]
            call()
            if not np.array_equal(target, values.T):
                raise SystemExit(f"a transpose of {dtype} is wrong")
        rounds = [list(map(seconds, calls)) for _ in range(arguments.rounds)]
        ours, theirs = (1e6 * statistics.median(times) for times in zip(*rounds, strict=True))
        placement = "in place" if in_place else "out of place"
        print(f"{dtype:12}{placement:14}{ours:8.0f}{theirs:8.0f}{theirs / ours:7.2f}")


if __name__ == "__main__":
    main()
