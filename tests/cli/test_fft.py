"""`tilefft fft` against NumPy and SciPy."""

import functools
import io
import itertools
import os
import random
import unittest
from collections.abc import Sequence

import numpy as np
import scipy.fft
from command import CommandTest


def noise(shape: Sequence[int], dtype: str, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 100, shape) - (0 if np.dtype(dtype).kind == "u" else 50)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.uniform(-50, 50, shape)
    return values > 0 if dtype == "?" else values.astype(dtype)


def scipy_transform(
    family: str,
    inverse: bool,
    array: np.ndarray,
    axes: list[int],
    s: list[int] | None = None,
    **keywords: object,
) -> np.ndarray:
    if family != "dst" or keywords["norm"] != "ortho" or keywords["type"] in (1, 4):
        return getattr(scipy.fft, f"{'i' * inverse}{family}n")(array, s=s, axes=axes, **keywords)
    # SciPy 1.10 weighs the wrong end of these two, so they come from its DCT: a DST-II is the
    # reversed DCT-II of the samples with alternating signs, and a DST-III is its transpose.
    for index, axis in enumerate(axes):
        lines = np.moveaxis(array, axis, -1)
        n = s[index] if s else lines.shape[-1]
        matrix = scipy.fft.dct(np.diag((-1.0) ** np.arange(n)), 2, norm="ortho")[:, ::-1]
        matrix = matrix.T if (keywords["type"] == 3) != inverse else matrix
        product = lines[..., :n] @ matrix[: lines.shape[-1]]
        array = np.moveaxis(product.astype(array.dtype), -1, axis)
    return array


def npy_bytes(array: np.ndarray, version: tuple[int, int] | None = None) -> bytes:
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text: str, data: bytes = b"") -> bytes:
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


class FftTest(CommandTest):
    def transform(
        self, contents: np.ndarray | bytes, *options: object, device: str = "cpu"
    ) -> np.ndarray:
        source, result = self.folder / "in.npy", self.folder / "out.npy"
        source.write_bytes(contents if isinstance(contents, bytes) else npy_bytes(contents))
        self.succeed("fft", *options, source, "-o", result, "--device", device)
        return np.load(result)

    def assert_close(self, got: np.ndarray, expected: np.ndarray, dtype: np.dtype | str) -> None:
        self.assertEqual((got.shape, got.dtype), (expected.shape, np.dtype(dtype)))
        bound = 8 * np.finfo(dtype).eps * np.linalg.norm(expected)
        self.assertLessEqual(np.linalg.norm(got - expected), bound)

    def test_every_element_type_in_either_byte_order(self) -> None:
        names = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
        for name, order in itertools.product([*names, "c8", "c16", "G"], "<>"):
            with self.subTest(order + name):
                array = noise((3, 10), name)
                got = self.transform(array.astype(array.dtype.newbyteorder(order)))
                single = name in ("f4", "c8")
                self.assert_close(got, np.fft.fft(array.astype("c16")), "c8" if single else "c16")

    def test_every_version_in_either_order(self) -> None:
        array = noise((4, 5, 6), "c16")
        for version, order in itertools.product([1, 2, 3], "CF"):
            got = self.transform(npy_bytes(np.asarray(array, order=order), (version, 0)))
            self.assert_close(got, np.fft.fft(array), "c16")

    def test_a_header_from_another_writer(self) -> None:
        header = '{"shape":(3L,),"fortran_order":False,"descr":"u1"}'
        got = self.transform(with_header(header, bytes([1, 2, 3])))
        self.assert_close(got, np.fft.fft([1, 2, 3]), "c16")

    def test_random_requests(self) -> None:
        draw = random.Random(1)
        for seed in range(150):
            shape = [draw.choice([2, 3, 4, 7, 12, 37]) for _ in range(draw.randint(1, 3))]
            axes = draw.sample(range(len(shape)), draw.randint(1, len(shape)))
            axes = [axis - draw.choice([0, len(shape)]) for axis in axes]
            norm = draw.choice(["backward", "ortho", "forward"])
            family = draw.choice(["fft", "rfft", "dct", "dst"])
            inverse = draw.random() < 0.5
            real = (family == "rfft" and not inverse) or draw.random() < 0.5
            single = draw.random() < 0.5
            dtype = ("f4" if single else "f8") if real else ("c8" if single else "c16")

            options = ["--axes", ",".join(map(str, axes)), "--norm", norm] + ["--inverse"] * inverse
            keywords = {"axes": axes, "norm": norm}
            if family == "rfft":
                options += ["--real"]
            elif family != "fft":
                keywords["type"] = draw.randint(1, 4)
                options += [f"--{family}", keywords["type"]]
            if draw.random() < 0.5:
                keywords["s"] = [shape[axis] for axis in axes[:-1]] + [draw.randint(2, 40)]
                options += ["--length", keywords["s"][-1]]

            with self.subTest(shape=shape, dtype=dtype, options=options):
                array = noise(shape, dtype, seed)
                function = functools.partial(scipy_transform, family, inverse)
                expected = function(array.astype("g" if real else "G"), **keywords)
                got = self.transform(array, *options)
                self.assert_close(got, expected, function(array, **keywords).dtype)

    def test_every_dct_and_dst_equals_scipy(self) -> None:
        for family, kind, norm, inverse in itertools.product(
            ["dct", "dst"], [1, 2, 3, 4], ["backward", "ortho"], [False, True]
        ):
            with self.subTest(family=family, kind=kind, norm=norm, inverse=inverse):
                options = [f"--{family}", kind, "--norm", norm] + ["--inverse"] * inverse
                expected = scipy_transform(family, inverse, np.eye(9), [1], type=kind, norm=norm)
                self.assert_close(self.transform(np.eye(9), *options), expected, "f8")

    def test_on_opencl(self) -> None:
        array = noise((6, 5, 8), "f4")
        got = self.transform(array, "--real", "--axes", "2,0", device="opencl")
        self.assert_close(got, np.fft.rfftn(array, axes=(2, 0)), "c8")

    def test_an_empty_batch(self) -> None:
        self.assertEqual(self.transform(np.zeros((0, 8)), "--real").shape, (0, 5))

    def test_bad_input_gets_one_line_and_leaves_the_output(self) -> None:
        good = npy_bytes(np.ones((2, 4)))
        header = "{'descr': '<f8', 'fortran_order': False, 'shape': %s}"
        cases = [(good[:size], [], "truncated") for size in (7, 9, 40, len(good) - 1)]
        cases += [
            (b"", [], "not a .npy file"),
            (b"1,2,3\n4,5,6\n", [], "not a .npy file"),
            (b"PK\x03\x04....", [], ".npz"),
            (good[:6] + b"\x04" + good[7:], [], "version"),
            (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", [], "1 MiB"),
            (with_header(header % "(-1,)"), [], "malformed"),
            (with_header("{'descr': '<f8', 'shape': (1,)}"), [], "malformed"),
            (with_header(header % f"({2**40},)"), [], "truncated"),
            (with_header(header % f"({2**32}, {2**32})"), [], "2^48"),
            (npy_bytes(np.array(["text"])), [], "not booleans"),
            (npy_bytes(np.array([None])), [], "not booleans"),
            (npy_bytes(np.zeros(2, "f4,i4")), [], "records"),
            (npy_bytes(np.array(1.0)), [], "rank 0"),
            (npy_bytes(np.zeros((3, 0))), [], "axis 1 is empty"),
            (npy_bytes(np.ones(4, "c8")), ["--real"], "needs real input"),
            (npy_bytes(np.ones(1)), ["--real", "--inverse"], "--length"),
            (npy_bytes(np.ones(1)), ["--dct", 1], "DCT-I"),
            (good, ["--axes", "2"], "out of range"),
            (good, ["--axes", "1,-1"], "twice"),
            (good, ["--length", 0], "--length"),
            (good, ["--dct", 5], "--dct"),
            (good, ["--real", "--dst", 1], "excludes"),
            (good, ["--device", "abacus"], "unknown device"),
        ]
        source, result = self.folder / "in.npy", self.folder / "out.npy"
        result.write_text("earlier")
        for contents, options, complaint in cases:
            with self.subTest(complaint):
                source.write_bytes(contents)
                self.refuse(complaint, "fft", source, "-o", result, *options)
                self.assertEqual(result.read_text(), "earlier")
        self.refuse("No such file", "fft", self.folder / "absent.npy", "-o", result)
        self.refuse("cannot be read", "fft", self.folder, "-o", result)
        self.refuse("cannot write", "fft", source, "-o", self.folder / "absent" / "out.npy")
        self.refuse("cannot write", "fft", source, "-o", self.folder)
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.npy", "out.npy"])


class PlanTest(CommandTest):
    def test_explains_a_shape(self) -> None:
        text = self.succeed("plan", "1080x1920", "--device", "cpu", "--real", "--batch", 3)
        self.assertIn("1080x1920, f32 real, batch 3, on cpu", text)
        self.assertIn("workspace", text)

    def test_prints_source_for_a_gpu_only(self) -> None:
        self.assertIn("kernel", self.succeed("plan", 60, "--source", "--device", "opencl"))
        self.refuse("no source", "plan", 60, "--source", "--device", "cpu")

    def test_refuses_a_bad_shape(self) -> None:
        for shape in ["0", "8x", "x8", "8,8", "1e3", "9" * 30]:
            self.refuse("not a shape", "plan", shape)
        self.refuse("lengths", "plan", f"{2**40}x{2**40}", "--device", "cpu")

    def test_the_cpu_is_always_a_device(self) -> None:
        self.assertIn("cpu", self.succeed("devices").split())


if __name__ == "__main__":
    unittest.main()
