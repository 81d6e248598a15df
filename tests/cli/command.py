"""Runs the program named by TILEFFT_PROGRAM, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [os.environ["TILEFFT_PROGRAM"], *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)

    def succeed(self, *arguments: object) -> str:
        result = self.call(*arguments)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def refuse(self, complaint: str, *arguments: object) -> None:
        """Expects a failure that is not a crash, explained in one line."""
        result = self.call(*arguments)
        self.assertGreater(result.returncode, 0, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(complaint, result.stderr)
