"""What the harness needs of a device."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from .library import Array, address
from .workload import Sizes

# Does the work once, and returns its result.
Contender = Callable[[], Array]
Peers = dict[str, Contender]
NATIVE_CXX = ["g++", "-std=gnu++20", "-O3", "-march=native", "-fopenmp", "-fPIC"]


class Machine(Protocol):
    hardware: str
    sizes: Sizes
    # A suffix of the row's name for each number of threads, besides the default.
    thread_variants: dict[str, int]
    threads: int
    # Of rest before each turn, in which a peer's idle threads stop spinning.
    settle_seconds: float

    def place(self, array: Array) -> Array: ...

    def fetch(self, array: Array) -> Array: ...

    def difference(self, first: Array, second: Array) -> float:
        """The largest between two placed arrays."""

    def copy(self, size: int) -> Contender:
        """A copy of this many bytes."""

    def read(self, size: int) -> Contender:
        """A read of this many bytes."""

    def multiply_add(self, kind: str, count: int) -> Contender:
        """So many multiply-adds of float32 or float64, at the device's peak."""

    def peers(self, row: str, inputs: list[Array]) -> Peers: ...

    def time(self, contender: Contender, calls: int, samples: int = 5) -> list[float]:
        """The last three samples of so many calls each, in milliseconds a call."""


def open_machine(device: str) -> Machine:
    # Each device's peers are imported only where they are wanted.
    if device == "cuda":
        from .cuda import Cuda

        return Cuda()
    from .cpu import Cpu

    return Cpu()


def bound(
    function: Callable[..., object], arguments: list[object], result: Array, *kept: object
) -> Contender:
    """A C call that writes `result`. One that fails leaves it as it was, which its check finds."""
    with_arguments = partial(function, *arguments)

    def call(_kept_alive: object = kept) -> Array:
        with_arguments()
        return result

    return call


class NativePeers:
    """A file of native/, compiled for this machine. Its functions take pointers and int64_t."""

    def __init__(self, compiler: list[str], source: str, libraries: list[str]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            built = f"{folder}/peers.so"
            path = Path(__file__).parent / "native" / source
            subprocess.run([*compiler, "-shared", path, "-o", built, *libraries], check=True)
            self.library = ctypes.CDLL(built)

    def bind(self, name: str, result: Array, *arguments: Array | int) -> Contender:
        words = (value if isinstance(value, int) else address(value) for value in arguments)
        return bound(self.library[name], [*map(ctypes.c_int64, words)], result, arguments)
