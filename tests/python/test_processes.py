"""The package in forked processes and at exit. Each program runs in an interpreter of its own."""

from common import python

FORK_BESIDE_A_THREAD = """
import os, signal, threading
import numpy as np
import tilefft

stop, has_begun = threading.Event(), threading.Event()

def is_right(length):
    return abs(tilefft.ifft(tilefft.fft(np.ones(length)))[-1] - 1) < 1e-9

def plan_for_ever():
    while not stop.is_set():
        tilefft.clear_plan_cache()
        has_begun.set()
        is_right(100_003)

other = threading.Thread(target=plan_for_ever)
other.start()
try:
    for _ in range(10):
        has_begun.clear()
        has_begun.wait()
        stop.wait(0.002)
        child = os.fork()
        if child == 0:
            signal.alarm(60)
            os._exit(0 if is_right(100_003) else 1)
        assert os.waitpid(child, 0)[1] == 0
finally:
    stop.set()
    other.join()
"""

POOL_AFTER_THREADS = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import tilefft

def first_bin(length):
    return round(tilefft.fft(np.ones(length), workers=2)[0].real)

def on_a_new_thread(length):
    with ThreadPoolExecutor(1) as thread:
        thread.submit(tilefft.clear_plan_cache).result()
        return thread.submit(first_bin, length).result()

lengths = [2**18, 2**19] * 2
with ThreadPoolExecutor(4) as threads:
    assert list(threads.map(first_bin, lengths)) == lengths
    with multiprocessing.get_context("fork").Pool(2) as children:
        assert children.map_async(on_a_new_thread, lengths).get(120) == lengths
"""

AT_EXIT = """
import atexit
import numpy as np
import tilefft

def report():
    print(round(tilefft.fft(np.ones(65536))[0].real))

atexit.register(report)
report()
"""


def test_fork_beside_a_thread_that_plans() -> None:
    python("-c", FORK_BESIDE_A_THREAD)


def test_a_pool_of_processes_after_a_pool_of_threads() -> None:
    python("-c", POOL_AFTER_THREADS)


def test_a_transform_at_exit() -> None:
    assert python("-c", AT_EXIT).stdout.split() == ["65536", "65536"]
