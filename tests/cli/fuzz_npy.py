"""Builds fuzz_npy.cpp with Clang, and runs it from files that NumPy wrote.

Usage: fuzz_npy.py WORK_FOLDER SECONDS
"""

import subprocess
import sys
from pathlib import Path

import numpy as np

root = Path(__file__).parents[2]
work, seconds = Path(sys.argv[1]), sys.argv[2]
corpus = work / "corpus"
corpus.mkdir(parents=True, exist_ok=True)
for index, dtype in enumerate(["?", "<i2", ">u8", "<f2", ">f4", "<c16", "g"]):
    array = np.ones((2, 3, 1), dtype, order="CF"[index % 2])
    with (corpus / f"{index}.npy").open("wb") as file:
        np.lib.format.write_array(file, array, (index % 3 + 1, 0))

flags = ["-std=c++20", "-O1", "-g", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover"]
sources = ["tests/cli/fuzz_npy.cpp", "cli/npy.cpp"]
program = work.resolve() / "fuzz_npy"
subprocess.run(
    ["clang++", *flags, "-I.", "-Iinclude", *sources, "-o", program], cwd=root, check=True
)
limits = [f"-max_total_time={seconds}", "-max_len=512", "-malloc_limit_mb=64", "-timeout=10"]
subprocess.run([program, "corpus", *limits], cwd=work, check=True)
