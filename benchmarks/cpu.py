"""The CPU: its sizes, its clock and its limits."""

import os
import re
import time
from functools import cached_property
from pathlib import Path

import numpy as np

from .library import Array
from .machine import NATIVE_CXX, Contender, NativePeers, Peers
from .workload import Sizes

# OpenBLAS's and OpenMP's idle threads spin for a while, which would slow the next contender.
SETTLE_SECONDS = 0.15
CACHE_LINE = 64


class Cpu:
    def __init__(self) -> None:
        self.threads = len(os.sched_getaffinity(0))
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        self.hardware = f"{model[1] if model else os.uname().machine}, {self.threads} cores"
        self.sizes = Sizes(
            image_side=4096,
            grey_bytes_side=4096,
            volume_depth=256,
            matrix_side=8192,
            half_matrix_side=11584,
            long_side=4 << 20,
            product_side=2048,
            products=1 << 18,
            events=16 << 20,
            batch_bytes=256 << 20,
            frame_rows=1080,
            frame_columns=1920,
            short_rows=200_000,
            feature_batch=16,
            cube_side=256,
            lattice_side=1024,
        )
        self.settle_seconds = SETTLE_SECONDS
        self.thread_variants = {".1t": 1}

    def place(self, array: Array) -> Array:
        """A copy that starts on a cache line, as a cv::Mat or a torch tensor does."""
        memory = np.empty(array.nbytes + CACHE_LINE, np.uint8)
        offset = -memory.ctypes.data % CACHE_LINE
        by_columns = array.strides if array.flags.f_contiguous else None
        placed = np.ndarray(array.shape, array.dtype, memory, offset, by_columns)
        placed[...] = array
        return placed

    def fetch(self, array: Array) -> Array:
        return array

    def difference(self, first: Array, second: Array) -> float:
        if np.iscomplexobj(first):
            return float(np.abs(first - second).max())
        return float((np.maximum(first, second) - np.minimum(first, second)).max())

    def copy(self, size: int) -> Contender:
        source, target = (self.place(np.ones(size, np.uint8)) for _ in range(2))
        return self._limits.bind("parallel_copy", target, source, target, size, self.threads)

    def read(self, size: int) -> Contender:
        source, seen = self.place(np.ones(size, np.uint8)), np.zeros((self.threads, 64), np.uint8)
        return self._limits.bind("parallel_read", seen, source, seen, size, self.threads)

    def multiply_add(self, kind: str, count: int) -> Contender:
        seed = np.full((self.threads + 2, 64), 0.5, kind)
        return self._limits.bind(f"multiply_add_{kind}", seed, seed, count, self.threads)

    def peers(self, row: str, inputs: list[Array]) -> Peers:
        from .cpu_peers import peers_of

        return peers_of(self, row, inputs)

    def time(self, contender: Contender, calls: int, samples: int = 5) -> list[float]:
        time.sleep(self.settle_seconds if self.threads > 1 else 0)
        times = []
        for _ in range(samples):
            start = time.perf_counter()
            for _ in range(calls):
                contender()
            times.append((time.perf_counter() - start) * 1e3 / calls)
        return times[-3:]

    @cached_property
    def _limits(self) -> NativePeers:
        return NativePeers(NATIVE_CXX, "cpu_limits.cpp", [])
