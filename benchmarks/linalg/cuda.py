"""The peers of addmv and GEMM on the GPU."""

from functools import partial

import torch

from ..library import Array
from ..machine import NativePeers, Peers


def addmv_peers(native: NativePeers, inputs: list[Array]) -> Peers:
    """cuBLAS adds to its output in place."""
    addend, mat, vec = inputs
    out = addend.clone()
    if mat.dtype == torch.int8:
        return {}
    if mat.dtype == torch.float16:
        return {"torch": partial(torch.addmv, addend, mat, vec, out=out)}
    arguments = [out, mat, vec, *mat.shape, int(mat.is_contiguous()), int(mat.is_complex())]
    return {"cuBLAS": native.bind("cublas_addmv", out, *arguments)}


def gemm_peers(native: NativePeers, inputs: list[Array]) -> Peers:
    left, right = inputs
    out = torch.empty_like(left)
    if left.dtype == torch.float16:
        return {"cuBLAS by torch": partial(torch.matmul, left, right, out=out)}
    count = len(left) if left.ndim == 3 else 1
    arguments = [left, right, out, count, left.shape[-1], left.element_size()]
    return {"cuBLAS": native.bind("cublas_gemm", out, *arguments)}
