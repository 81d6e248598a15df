"""Runs the program named by TILEFFT_PROGRAM, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


def faulty_disk(**faults: int) -> dict[str, str]:
    """An environment in which writing a file meets these faults: see faulty_disk.cpp."""
    settings = {f"FAULT_{name}": str(int(value)) for name, value in faults.items()}
    return os.environ | settings | {"LD_PRELOAD": os.environ["TILEFFT_FAULTY_DISK"]}


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: object, **keywords: object) -> subprocess.CompletedProcess[str]:
        """The keywords are those of subprocess.run."""
        command = [os.environ["TILEFFT_PROGRAM"], *map(str, arguments)]
        usual = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.run(command, check=False, timeout=300, **usual | keywords)

    def succeed(self, *arguments: object) -> str:
        result = self.call(*arguments)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def refuse(self, complaint: str, *arguments: object, **keywords: object) -> None:
        """Expects a failure that is not a crash, explained in one line."""
        result = self.call(*arguments, **keywords)
        self.assertGreater(result.returncode, 0, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(complaint, result.stderr)
