"""No command loses a file, whatever its output is and whatever happens while it is written."""

import io
import itertools
import os
import resource
import signal
import socket
import stat
import struct
import subprocess
import unittest
from pathlib import Path

import numpy as np
import scipy.io.wavfile
from command import CommandTest, faulty_disk

SAMPLES = np.arange(512.0)


class OutputTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.array, self.sound = self.folder / "in.npy", self.folder / "in.wav"
        np.save(self.array, SAMPLES)
        scipy.io.wavfile.write(self.sound, 8000, SAMPLES.astype(np.int16))
        self.commands = [("fft", self.array), ("spectrogram", self.sound)]
        self.output = self.folder / "out"

    def fft(self, output: object, **keywords: object) -> subprocess.CompletedProcess[str]:
        return self.call("fft", self.array, "-o", output, "--device", "cpu", **keywords)

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def assert_spectra(self, contents: bytes, count: int = 1) -> None:
        stream = io.BytesIO(contents)
        for _ in range(count):
            np.testing.assert_allclose(np.load(stream), np.fft.fft(SAMPLES), atol=1e-9)
        self.assertEqual(stream.read(), b"")

    def test_a_descriptor_is_written_at_its_position(self) -> None:
        link = self.folder / "link"
        link.symlink_to("/dev/stdout")
        names = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", link]
        for mode in "wb", "ab":
            with self.output.open(mode) as file:
                for name in names:
                    self.assertEqual(self.fft(name, stdout=file, cwd=self.folder).stderr, "")
        with self.output.open("ab") as file:
            self.fft(f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()])
        self.assert_spectra(self.output.read_bytes(), 2 * len(names) + 1)

    def test_pipes_sockets_and_devices_stay_what_they_are(self) -> None:
        with self.array.open("rb") as source:
            piped = self.call("fft", "-", "-o", "-", stdin=source, text=False, cwd=self.folder)
        self.assert_spectra(piped.stdout)
        sound = self.sound.read_bytes()
        piped = self.call("spectrogram", "-", "-o", "-", input=sound, text=False, cwd=self.folder)
        self.assertTrue(piped.stdout.startswith(b"\x89PNG"), piped.stderr)

        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.assertEqual(self.fft("/dev/stdout", stdout=theirs).stderr, "")
            self.assert_spectra(ours.recv(1 << 16))
        os.mkfifo(self.output)
        with open(os.open(self.output, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
            self.fft(self.output)
            self.assert_spectra(reader.read())
        self.assertTrue(self.output.is_fifo())
        self.assertIn("No space left", self.fft("/dev/full").stderr)

    def test_the_input_is_refused_by_any_name(self) -> None:
        for command, source in self.commands:
            soft, hard = source.with_stem("soft"), source.with_stem("hard")
            soft.symlink_to(source.name)
            hard.hardlink_to(source)
            before = self.files()
            for name in source, soft, hard, f"{self.folder}/../{self.folder.name}/{source.name}":
                self.refuse("is the input", command, source, "-o", name)
            self.refuse("is the input", command, soft, "-o", source)
            with source.open("ab") as file:
                self.refuse("is the input", command, source, "-o", "-", stdout=file)
            with source.open("rb") as file:
                self.refuse("is the input", command, "-", "-o", source, stdin=file)
            self.assertEqual(self.files(), before)

    def test_a_read_only_file_is_refused(self) -> None:
        self.output.write_text("earlier")
        self.output.chmod(0o444)
        for command, source in self.commands:
            self.refuse("read-only", command, source, "-o", self.output)
        self.assertEqual(self.output.read_text(), "earlier")

    def test_a_bad_output_is_refused_before_the_input_is_read(self) -> None:
        self.output.symlink_to(self.output)
        for name, complaint in [
            (self.output, "symbolic links"),
            (self.folder / "absent" / "out", "No such file"),
            (self.array / "out", "Not a directory"),
            (self.folder, "Is a directory"),
            ("/dev/fd/99", "Bad file descriptor"),
            ("", "empty"),
        ]:
            self.refuse(complaint, "fft", self.sound, "-o", name)

    def test_links_are_followed_and_permissions_kept(self) -> None:
        for fault in {}, {"NFS": 1}:
            target = self.folder / ("a b;'c" + "d" * 240 + str(len(fault)))
            self.output.unlink(missing_ok=True)
            self.output.symlink_to(target.name)
            self.fft(self.output, umask=0o027, env=faulty_disk(**fault))
            self.assertEqual(stat.S_IMODE(target.stat().st_mode), 0o640)

            target.write_text("earlier")
            target.chmod(0o664)
            if os.geteuid() == 0:
                os.chown(target, 1234, 5678)
            old = target.stat()
            self.fft(self.output, umask=0o077, env=faulty_disk(**fault))
            new = target.stat()
            self.assertEqual(
                (new.st_mode, new.st_uid, new.st_gid), (old.st_mode, old.st_uid, old.st_gid)
            )
            self.assertTrue(self.output.is_symlink())
            self.assert_spectra(target.read_bytes())

    def test_an_access_list_is_kept(self) -> None:
        # The owner, one named user, the group, the mask and the others: a tag, rights and an id.
        entries = [(1, 6, -1), (2, 6, 1234), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
        rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
        self.output.touch()
        try:
            os.setxattr(self.output, "system.posix_acl_access", rights)
        except OSError:
            self.skipTest("the file system of the temporary folder has no access lists")
        self.fft(self.output)
        self.assert_spectra(self.output.read_bytes())
        self.assertEqual(os.getxattr(self.output, "system.posix_acl_access"), rights)

    def test_a_fault_while_writing_changes_nothing(self) -> None:
        faults = [{"SIGNAL": s} for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)]
        self.output.write_text("earlier")
        before = self.files()
        for fault, system, name, (command, source) in itertools.product(
            [*faults, {"FULL": 1}], [{}, {"NFS": 1}], ["out", "new", "-"], self.commands
        ):
            if command == "spectrogram" and (system or name != "out"):
                continue
            with self.subTest(fault | system, name=name), self.output.open("ab") as file:
                result = self.call(
                    *(command, source, "-o", name, "--device", "cpu"),
                    stdout=file,
                    cwd=self.folder,
                    env=faulty_disk(**fault, **system),
                    preexec_fn=restore_signals,
                )
                self.assertEqual(result.returncode, -fault.get("SIGNAL", -1), result.stderr)
                self.assertEqual("No space left" in result.stderr, "FULL" in fault)
                self.assertEqual(self.files(), before)

    def test_a_limit_on_file_size_changes_nothing(self) -> None:
        before = self.files()
        result = self.fft(
            self.output, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
        )
        self.assertEqual(result.returncode, -signal.SIGXFSZ)
        self.assertEqual(self.files(), before)

    def test_sigkill_changes_nothing(self) -> None:
        if not has_unnamed_files(self.folder):
            self.skipTest("the file system of the temporary folder has no O_TMPFILE")
        before = self.files()
        result = self.fft(self.output, env=faulty_disk(SIGNAL=signal.SIGKILL))
        self.assertEqual(result.returncode, -signal.SIGKILL)
        self.assertEqual(self.files(), before)

    def test_an_ignored_signal_stays_ignored(self) -> None:
        self.fft(
            self.output,
            env=faulty_disk(SIGNAL=signal.SIGHUP),
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),  # As under nohup.
        )
        self.assert_spectra(self.output.read_bytes())


def restore_signals() -> None:
    """A test that runs in the background inherits these as ignored."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


def has_unnamed_files(folder: Path) -> bool:
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    unittest.main()
