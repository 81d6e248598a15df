"""Wisdom that goes into the drop-in libraries comes out again, and FFTW itself reads it."""

import ctypes
import itertools
import os
import random
import resource
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from test_fftw import Library

WAYS = ["string", "filename", "file", "callback"]
LIBC = ctypes.CDLL(None)
LIBC.fopen.restype = ctypes.c_void_p


@contextmanager
def stream(path: Path, mode: bytes) -> Iterator[ctypes.c_void_p]:
    file = ctypes.c_void_p(LIBC.fopen(bytes(path), mode))
    yield file
    LIBC.fclose(file)


def entries(text: bytes) -> list[bytes]:
    return sorted(line for line in text.splitlines() if line.startswith(b"  ("))


class Wisdom(unittest.TestCase):
    suffix = ""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name, "wisdom")
        self.fftw, self.ours = Library(self.suffix, ours=False), Library(self.suffix, ours=True)
        self.ours.call("forget_wisdom")

    def learn(self, *lengths: int, fftw: Library | None = None) -> bytes:
        """FFTW's own wisdom for these transforms."""
        fftw = fftw or self.fftw
        fftw.call("forget_wisdom")
        for n in lengths:
            fftw.call("destroy_plan", fftw.plan("dft_1d", n, np.zeros(2 * n), np.zeros(2 * n), -1))
        return fftw.call("export_wisdom_to_string", result=ctypes.c_char_p)

    def put(self, text: bytes, way: str = "string") -> object:
        if way == "string":
            return self.ours.call("import_wisdom_from_string", text)
        if way == "callback":
            letters = iter(text)
            read = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(lambda _: next(letters, -1))
            return self.ours.call("import_wisdom", read, None)
        self.path.write_bytes(text)
        if way == "filename":
            return self.ours.call("import_wisdom_from_filename", bytes(self.path))
        with stream(self.path, b"r") as file:
            return self.ours.call("import_wisdom_from_file", file)

    def get(self, way: str = "string") -> bytes:
        if way == "string":
            return self.ours.call("export_wisdom_to_string", result=ctypes.c_char_p)
        if way == "callback":
            letters: list[bytes] = []
            write = ctypes.CFUNCTYPE(None, ctypes.c_char, ctypes.c_void_p)
            self.ours.call("export_wisdom", write(lambda letter, _: letters.append(letter)), None)
            return b"".join(letters)
        self.path.unlink(missing_ok=True)
        if way == "filename":
            self.assertEqual(self.save(), 1)
        else:
            with stream(self.path, b"w") as file:
                self.ours.call("export_wisdom_to_file", file)
        return self.path.read_bytes()

    def save(self) -> object:
        return self.ours.call("export_wisdom_to_filename", bytes(self.path))

    def known_from(self, *texts: bytes) -> list[bytes]:
        """What FFTW knows after importing these."""
        self.fftw.call("forget_wisdom")
        for text in texts:
            self.assertEqual(self.fftw.call("import_wisdom_from_string", text), 1, text)
        return entries(self.fftw.call("export_wisdom_to_string", result=ctypes.c_char_p))

    def test_every_export_gives_back_every_import(self) -> None:
        text = self.learn(16, 1000)
        self.assertGreater(len(entries(text)), 1)
        for way_in, way_out in itertools.product(WAYS, WAYS):
            self.ours.call("forget_wisdom")
            self.assertEqual(self.put(text, way_in), 1)
            self.assertEqual(self.get(way_out), text, (way_in, way_out))

    def test_random_imports_and_forgetting_agree_with_fftw(self) -> None:
        rng = random.Random(1)
        texts = [self.learn(*rng.sample([8, 12, 37, 64, 100, 360], n % 4)) for n in range(8)]
        self.put(texts[0])
        held: list[bytes] = []
        for _ in range(100):
            if rng.random() < 0.2:
                self.ours.call(rng.choice(["forget_wisdom", "cleanup", "cleanup_threads"]))
                held.clear()
            else:
                held.append(rng.choice(texts))
                self.assertEqual(self.put(held[-1], rng.choice(WAYS)), 1)
            exported = self.get(rng.choice(WAYS))
            self.assertEqual(self.known_from(exported), self.known_from(*held))
            self.assertEqual(entries(exported), sorted(set(entries(b"".join(held)))))

    def test_what_fftw_refuses_is_refused_and_changes_nothing(self) -> None:
        text, other = self.learn(16), self.learn(100)
        twin = self.learn(16, fftw=Library("" if self.suffix else "f", ours=False))
        self.put(text)
        cuts = [other[:size] for size in range(0, len(other) - 1, 7)]
        for bad in [twin, b"()", b"x" + other, other.replace(b"  (", b"(("), *cuts]:
            self.assertEqual(self.fftw.call("import_wisdom_from_string", bad), 0, bad)
            self.assertEqual([self.put(bad, way) for way in WAYS], [0] * 4, bad)
        self.assertEqual(self.put(b"\n" + text.replace(b"\n", b"\r\n")), 1)
        self.assertEqual(self.put(b"(tilefft)\n"), 1)
        self.assertEqual(self.get(), text)

    def test_one_stream_holds_both_precisions(self) -> None:
        suffix = "" if self.suffix else "f"
        twin = Library(suffix, ours=True)
        twin.call("forget_wisdom")
        text = self.learn(16) + self.learn(12, fftw=Library(suffix, ours=False))
        self.path.write_bytes(text)
        with stream(self.path, b"r") as file:
            for library in self.ours, twin:
                self.assertEqual(library.call("import_wisdom_from_file", file), 1)
        with stream(self.path, b"w") as file:
            for library in self.ours, twin:
                library.call("export_wisdom_to_file", file)
        self.assertEqual(self.path.read_bytes(), text)

    def test_wisdom_of_another_fftw_is_kept_behind_the_latest(self) -> None:
        stale, text = self.learn(100).replace(b"(fftw-3", b"(fftw-2"), self.learn(16)
        self.put(stale)
        self.put(text)
        self.assertEqual(self.get(), text + stale)
        self.assertEqual(self.known_from(self.get()), entries(text))
        self.put(stale)
        self.path.write_bytes(text)
        self.save()
        self.assertEqual(self.path.read_bytes(), text + stale)

    def test_a_file_keeps_wisdom_that_was_never_imported(self) -> None:
        old, new = self.learn(100), self.learn(16)
        self.path.write_bytes(old)
        self.assertEqual((self.save(), self.path.read_bytes()), (1, old))
        self.put(new)
        self.assertEqual(self.save(), 1)
        self.assertEqual(self.known_from(self.path.read_bytes()), self.known_from(old, new))

    def test_a_failed_export_leaves_the_file(self) -> None:
        old = self.learn(16)
        self.put(self.learn(100, 1000))
        self.path.write_bytes(old)
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(old), limits[1]))
        status = self.save()  # Python ignores SIGXFSZ, so the write fails as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        self.path.chmod(0o444)
        self.assertEqual((status, self.save(), self.path.read_bytes()), (0, 0, old))
        self.assertEqual(os.listdir(self.path.parent), ["wisdom"])

    def test_an_export_leaves_the_signal_handlers(self) -> None:
        def caught() -> list[str]:
            lines = Path("/proc/self/status").read_text().splitlines()
            return [line for line in lines if line.startswith(("SigCgt", "SigIgn"))]

        before = caught()
        self.get("filename")
        self.assertEqual(caught(), before)

    def test_the_wisdom_utility_keeps_its_file(self) -> None:
        text = self.learn(16, 1000)
        self.path.write_bytes(text)
        program = shutil.which(f"fftw{self.suffix}-wisdom")
        if not program:
            self.skipTest("FFTW's wisdom utility is not installed")
        command = [program, "-n", "-w", self.path, "-o", self.path, "cof128"]
        environment = os.environ | {"LD_LIBRARY_PATH": os.environ["TILEFFT_FFTW"]}
        subprocess.run(command, env=environment, check=True)
        self.assertEqual(self.path.read_bytes(), text)


class SingleWisdom(Wisdom):
    suffix = "f"


if __name__ == "__main__":
    unittest.main()
