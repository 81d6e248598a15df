"""The `tilefft` command."""

import os
import signal
import sys
from pathlib import Path

from ._nvrtc import pip_folders


def main() -> None:
    """Becomes the compiled program, with NVIDIA's pip packages on the loader's path."""
    if folders := [str(folder) for folder in pip_folders()]:
        given = os.environ.get("LD_LIBRARY_PATH")
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join([given, *folders] if given else folders)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that.
    os.execv(Path(__file__).with_name("bin") / "tilefft", ["tilefft", *sys.argv[1:]])


if __name__ == "__main__":
    main()
