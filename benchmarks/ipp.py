"""Intel's IPP as a peer, from its wheels in this environment."""

import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from .library import Array
from .machine import Contender, Machine, NativePeers

BAND_BYTES = 32 << 20  # as in native/ipp_peers.cpp
PREFIX = Path(sys.prefix)


def links(folder: Path) -> Iterator[str]:
    """The libraries load each other as NAME.so.12.1, and the wheel has only NAME.so.12."""
    for library in (PREFIX / "lib").glob("libipp*.so.12"):
        (folder / f"{library.name}.1").symlink_to(library)
    for domain in ("cc", "cv", "i", "s", "vm", "core"):
        yield str(folder / f"libipp{domain}.so.12.1")


@cache
def opened() -> tuple[NativePeers, object]:
    """With the folder of links, which must outlive the calls."""
    folder = tempfile.TemporaryDirectory()
    linking = [
        "-Wl,--no-as-needed",
        *links(Path(folder.name)),
        f"-Wl,-rpath,{folder.name}:{PREFIX}/lib",
    ]
    compiler = ["g++", "-std=c++20", "-O2", "-fopenmp", "-fPIC", f"-I{PREFIX}/include"]
    return NativePeers(compiler, "ipp_peers.cpp", [*linking, "-Wl,--disable-new-dtags"]), folder


def ipp(machine: Machine, name: str, image: Array, out: Array, *more: Array | int) -> Contender:
    """A function of native/ipp_peers.cpp, with a band of the image's rows for each thread."""
    channels = image.shape[2] if image.ndim == 3 else 1
    job = np.array([*image.shape[:2], channels, machine.threads], np.int64)
    state = machine.place(np.zeros(machine.threads * BAND_BYTES, np.uint8))
    return opened()[0].bind(name, out, job, state, image, out, *more)
