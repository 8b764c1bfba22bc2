"""The peer of local_laplacian: Halide's own app, as scripts/halide-app.sh builds it."""

import os
from ctypes import c_float, c_int32
from pathlib import Path

import numpy as np

from ..halide_objects import halide_call
from ..library import Array
from ..machine import Machine, Peers, bound

TONES = 8


def local_laplacian(machine: Machine, image: Array) -> Peers:
    """It takes planes of u16, whose high bytes are compared with Halation's."""
    on_cpu = isinstance(image, np.ndarray)
    path = Path(os.environ.get("HALIDE_APP", ""), "cpu.so" if on_cpu else "cuda.so")
    if not path.exists():
        print("Halide's app is skipped, since HALIDE_CHECKOUT named no source to build it from")
        return {}
    planes = machine.fetch(image).transpose(2, 0, 1).astype(np.uint16, order="C") * 257
    source, result = machine.place(planes), machine.place(planes)
    arguments = [source, c_int32(TONES), c_float(1 / (TONES - 1)), c_float(1), result]
    high_bytes = result.view(image.dtype)[..., 1::2].swapaxes(0, 1).swapaxes(1, 2)
    call = halide_call(machine, path, "local_laplacian", arguments)
    return {"Halide's app": bound(call, [], high_bytes)}
