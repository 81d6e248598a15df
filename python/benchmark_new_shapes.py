"""Times whole programs in which every shape is new, so that planning and compiling count.

The peer is scipy.fft on one CPU thread, or torch.fft on a CUDA GPU. Each time comes from a process
of its own, which first makes one call of another shape. Every result is then compared with the
peer's in double precision, and a difference stops the run.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import tilefft

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]


class Program(NamedTuple):
    """One real transform of each shape in float, over the last `rank` axes."""

    title: str
    shapes: list[Shape]
    rank: int = 1
    inverts: bool = False

    def run(self, module: ModuleType, x: Array) -> list[Array]:
        if self.rank == 1:
            spectrum = module.rfft(x)
            return [spectrum, module.irfft(spectrum, x.shape[-1])] if self.inverts else [spectrum]
        spectrum = module.rfft2(x)
        return [spectrum, module.irfft2(spectrum, x.shape)] if self.inverts else [spectrum]


def programs(device: str, seed: int) -> list[Program]:
    draw = random.Random(seed)

    def lengths(low: int, high: int, count: int) -> list[Shape]:
        return [(n,) for n in draw.sample(range(low, high + 1), count)]

    def batches(length: int, count: int) -> list[Shape]:
        return [(batch, length) for batch in draw.sample(range(2, 201), count)]

    if device == "cpu":
        return [
            Program("200 lengths, 16 to 512", lengths(16, 512, 200)),
            Program("200 lengths, 512 to 5,000", lengths(512, 5000, 200)),
            Program("40 lengths, 16,000 to 160,000", lengths(16_000, 160_000, 40)),
            Program("length 400, 40 batch sizes", batches(400, 40)),
        ]
    images = [a + b for a, b in zip(lengths(300, 640, 30), lengths(300, 640, 30), strict=True)]
    return [
        Program("40 clips, rfft and irfft", lengths(16_000, 160_000, 40), inverts=True),
        Program("30 images, rfft2 and irfft2", images, rank=2, inverts=True),
        Program("12 powers of two, 2^8 to 2^19", [(1 << k,) for k in range(8, 20)]),
        Program("length 512, 40 batch sizes", batches(512, 40)),
    ]


class Machine(NamedTuple):
    peer: ModuleType
    noise: Callable[[Shape], Array]
    widen: Callable[[Array], Array]
    norm: Callable[[Array], Any]
    settle: Callable[[], None]
    clock: Callable[[], float]


def open_machine(device: str) -> Machine:
    if device == "cpu":
        import numpy as np
        import scipy.fft

        generator = np.random.default_rng(0)
        return Machine(
            peer=scipy.fft,
            noise=lambda shape: generator.standard_normal(shape, np.float32),
            widen=np.float64,
            norm=np.linalg.norm,
            settle=lambda: None,
            clock=time.thread_time,
        )

    import torch

    def clock() -> float:
        torch.cuda.synchronize()
        return time.perf_counter()

    return Machine(
        peer=torch.fft,
        noise=lambda shape: torch.randn(shape, device="cuda"),
        widen=torch.Tensor.double,
        norm=torch.linalg.vector_norm,
        settle=lambda: time.sleep(1),  # For whatever a library builds once for a machine.
        clock=clock,
    )


def time_here(program: Program, machine: Machine, ours: bool) -> float:
    module = tilefft if ours else machine.peer
    inputs = [machine.noise(shape) for shape in program.shapes]
    module.rfft(machine.noise((12,)))
    machine.settle()
    start = machine.clock()
    results = [program.run(module, x) for x in inputs]
    seconds = machine.clock() - start

    for x, result in zip(inputs, results, strict=True):
        for got, wanted in zip(result, program.run(machine.peer, machine.widen(x)), strict=True):
            if not machine.norm(got - wanted) <= 100 * 2.0**-23 * machine.norm(wanted):
                raise SystemExit(f"the result for the shape {tuple(x.shape)} is wrong")
    return seconds


def time_in_new_processes(device: str, seed: int, index: int, library: str) -> list[float]:
    """With empty disk caches and, on a GPU, again with what the first run left in them."""
    command = [sys.executable, "-P", __file__, "--device", device, "--seeds", str(seed)]
    command += ["--only", str(index), library]
    with tempfile.TemporaryDirectory() as folder:
        caches = {"TILEFFT_CACHE_DIR": f"{folder}/tilefft", "CUDA_CACHE_PATH": f"{folder}/cuda"}
        environment = os.environ | caches | {"TILEFFT_TUNINGS": "off"}
        runs = 1 if device == "cpu" else 2
        return [float(subprocess.check_output(command, env=environment)) for _ in range(runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="of the shapes")
    parser.add_argument("--only", nargs=2, help=argparse.SUPPRESS)  # What a child process times.
    arguments = parser.parse_args()
    device, seeds = arguments.device, arguments.seeds

    if arguments.only:
        program = programs(device, seeds[0])[int(arguments.only[0])]
        print(time_here(program, open_machine(device), arguments.only[1] == "tilefft"))
        return

    print("Milliseconds, as geometric means over the seeds: tilefft, the peer, the ratio")
    for index, program in enumerate(programs(device, seeds[0])):
        runs = [
            time_in_new_processes(device, seed, index, library)
            for seed in seeds
            for library in ("tilefft", "peer")
        ]
        states = [""] if device == "cpu" else ["empty caches", "warm caches"]
        for i, state in enumerate(states):
            ours, theirs = (
                statistics.geometric_mean(1e3 * run[i] for run in runs[side::2]) for side in (0, 1)
            )
            print(f"{program.title:32}{state:14}{ours:10.1f}{theirs:10.1f}{theirs / ours:8.3f}")


if __name__ == "__main__":
    main()
