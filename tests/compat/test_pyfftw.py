"""Unmodified pyFFTW, on the drop-in libraries, against SciPy."""

import itertools
import unittest
from pathlib import Path

import numpy as np
import pyfftw
import pyfftw.interfaces.scipy_fft as ours
import scipy.fft


class PyFFTW(unittest.TestCase):
    def test_only_the_drop_in_libraries_are_loaded(self) -> None:
        files = {
            Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines()
        }
        for name in "libfftw3.", "libfftw3f.":
            folders = {file.parent.name for file in files if file.name.startswith(name)}
            self.assertEqual(folders, {"fftw"})

    def test_transforms(self) -> None:
        rng = np.random.default_rng(1)
        fourier = [
            "fft",
            "ifft",
            "rfft",
            "irfft",
            "hfft",
            "fft2",
            "fftn",
            "ifftn",
            "rfftn",
            "irfftn",
        ]
        calls = [(name, {}) for name in fourier] + [
            ("fft", {"axis": 0}),
            ("rfftn", {"axes": (1, 0)}),
        ]
        calls += [(name, {"type": kind}) for name in ("dct", "dstn") for kind in (1, 2, 3, 4)]
        shapes = [(6, 1009), (64, 48), (5, 12, 7), (300, 400)]
        for (name, options), shape, dtype, workers in itertools.product(
            calls, shapes, (np.float32, np.float64), (1, 2)
        ):
            with self.subTest(name=name, options=options, shape=shape, dtype=dtype):
                x = rng.normal(size=shape).astype(dtype)
                if name.startswith(("fft", "i", "h")):
                    x = x + 1j * x[::-1]
                expected = getattr(scipy.fft, name)(x[..., ::-1], **options)
                actual = getattr(ours, name)(x[..., ::-1], workers=workers, **options)
                error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
                self.assertLess(error, 10 * np.finfo(dtype).eps)

    def test_wisdom(self) -> None:
        self.assertTrue(all(pyfftw.import_wisdom(pyfftw.export_wisdom())))


if __name__ == "__main__":
    unittest.main()
