"""The CPU and its peers."""

import os
import re
import time
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from .cpu_algebra import addmv_peers, gemm_peers
from .cpu_counts import count_peers
from .cpu_pipes import pipe_peers
from .cpu_reductions import reduce_peers
from .cpu_stencils import stencil_peers
from .library import Array
from .machine import Contender, NativePeers, Peers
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
        )
        self.settle_seconds = SETTLE_SECONDS
        self.thread_variants = {".1t": 1}
        flags = ["-std=c++20", "-O3", "-march=native", "-fopenmp", "-fPIC"]
        self._native = NativePeers(["g++", *flags], "cpu_peers.cpp", [])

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
        return float((np.maximum(first, second) - np.minimum(first, second)).max())

    def copy(self, size: int) -> Contender:
        source, target = (self.place(np.ones(size, np.uint8)) for _ in range(2))
        return self._native.bind("parallel_copy", target, source, target, size, self.threads)

    def peers(self, row: str, inputs: list[Array]) -> Peers:
        cv2.setNumThreads(self.threads)
        threadpool_limits(self.threads, "blas")
        if row.startswith("stencil."):
            return stencil_peers(self, self._native, row, inputs[0])
        if row.startswith("reduce."):
            return reduce_peers(self, row, inputs[0])
        if row.startswith("count."):
            return count_peers(self, self._native, row, inputs)
        if row.startswith("pipe."):
            return pipe_peers(self, row, inputs)
        if row.startswith("addmv."):
            return addmv_peers(self, self._native, inputs)
        return gemm_peers(self, self._native, inputs)

    def time(self, contender: Contender, calls: int) -> list[float]:
        time.sleep(self.settle_seconds)
        samples = []
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(calls):
                contender()
            samples.append((time.perf_counter() - start) * 1e3 / calls)
        return samples[2:]
