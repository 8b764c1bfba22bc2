"""The peers of addmv and GEMM on the CPU: OpenBLAS, from NumPy's wheel, and libxsmm."""

import ctypes
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from ..library import Array
from ..machine import NATIVE_CXX, Machine, NativePeers, Peers


def openblas_function(name: str) -> int:
    path = next(info["filepath"] for info in threadpool_info() if "openblas64" in info["filepath"])
    return ctypes.cast(ctypes.CDLL(path)[f"scipy_{name}64_"], ctypes.c_void_p).value or 0


@cache
def xsmm() -> NativePeers:
    return NativePeers(NATIVE_CXX, "xsmm_peers.cpp", ["-lxsmm", "-lxsmmnoblas"])


def addmv_peers(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    """BLAS adds to its output in place."""
    addend, mat, vec = inputs
    letter = {"float32": "s", "complex64": "c"}.get(str(mat.dtype))
    if not letter:
        return {}
    out = machine.place(addend)
    gemv = openblas_function(f"cblas_{letter}gemv")
    arguments = [gemv, out, mat, vec, *mat.shape, int(mat.flags.c_contiguous)]
    return {"OpenBLAS": native.bind(f"blas_{letter}gemv", out, *arguments)}


def gemm_peers(machine: Machine, native: NativePeers, inputs: list[Array]) -> Peers:
    left, right = inputs
    if left.dtype == np.float16:
        # Converted beforehand, so it has less to do.
        singles = [machine.place(matrix.astype(np.float32)) for matrix in inputs]
        return {"OpenBLAS in f32": partial(np.matmul, *singles, out=machine.place(singles[0]))}
    out = machine.place(left)
    if left.ndim == 2:
        return {"OpenBLAS": partial(np.matmul, left, right, out=out)}
    threadpool_limits(1, "blas")
    arguments = [openblas_function("cblas_sgemm"), left, right, out, *left.shape[:2]]
    other = machine.place(left)
    return {
        "OpenBLAS in OpenMP": native.bind("blas_batch", out, *arguments, machine.threads),
        "libxsmm": xsmm().bind(
            "xsmm_batch", other, left, right, other, *left.shape[:2], machine.threads
        ),
    }
