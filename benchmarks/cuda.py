"""The GPU and its peers. It needs nvcc, cuBLAS, cuDNN, NPP, PyTorch and CuPy."""

from functools import cached_property, partial

import cupy
import cupyx.scipy.ndimage
import numpy as np
import torch

from .library import Array
from .machine import Contender, NativePeers, Peers
from .rows import BINS, LAPLACE4, Sizes

# The GPU spins this long before each sample, so that no contender waits for Python.
HEAD_START_CYCLES = 2_000_000

compiled = partial(torch.compile, dynamic=False, mode="max-autotune-no-cudagraphs")


@compiled
def torch_cross(image: Array) -> Array:
    padded = torch.nn.functional.pad(image[None], (2, 2, 2, 2), mode="replicate")[0]
    rows, columns = padded[2:-2], padded[:, 2:-2]
    near = rows[:, 1:-3] + rows[:, 3:-1] + columns[1:-3] + columns[3:-1]
    far = rows[:, :-4] + rows[:, 4:] + columns[:-4] + columns[4:]
    return (16 * near - far - 60 * image) * (1 / 12)


@compiled
def torch_channel_sum(image: Array) -> Array:
    return image.sum(dim=2)


class Cuda:
    def __init__(self) -> None:
        self.hardware = str(torch.cuda.get_device_name())
        self.sizes = Sizes(image_side=8192, matrix_side=16384, events=64 << 20)
        self.thread_variants: dict[str, int] = {}
        self.threads = 1

    def place(self, array: Array) -> Array:
        return torch.from_numpy(array).cuda()

    def fetch(self, array: Array) -> Array:
        return array.cpu().numpy()

    def copy(self, size: int) -> Contender:
        source = torch.rand(size // 4, device="cuda")
        return partial(torch.empty_like(source).copy_, source)

    def peers(self, row: str, inputs: list[Array]) -> Peers:
        return {
            "stencil.cross_f32": self._cross,
            "reduce.nhwc3_f32": self._channel_sum,
            "addmv.rows_f32": self._addmv,
            "count.dense": self._count,
        }[row](inputs)

    def time(self, contender: Contender) -> list[float]:
        samples = []
        for _ in range(5):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            torch.cuda._sleep(HEAD_START_CYCLES)
            start.record()
            contender()
            end.record()
            end.synchronize()
            samples.append(start.elapsed_time(end))
        return samples[2:]

    @cached_property
    def _native(self) -> NativePeers:
        flags = ["-std=c++17", "-O3", "-arch=native", "-Xcompiler=-fPIC"]
        flags.append("-Wno-deprecated-declarations")
        return NativePeers(["nvcc", *flags], "cuda_peers.cu", ["-lcublas", "-lcudnn", "-lnppif"])

    def _cross(self, inputs: list[Array]) -> Peers:
        (image,) = inputs
        weights = self.place(LAPLACE4.astype(np.float32))
        npp, out = torch.zeros_like(image), torch.zeros_like(image)
        cupy_arrays = [cupy.asarray(array) for array in (image, weights, out)]

        def correlate() -> Array:
            cupyx.scipy.ndimage.correlate(*cupy_arrays, mode="nearest")
            return out

        return {
            "NPP": self._native.bind("npp_filter5", npp, image, npp, len(image), weights),
            "torch.compile": partial(torch_cross, image),
            "CuPy": correlate,
        }

    def _channel_sum(self, inputs: list[Array]) -> Peers:
        (image,) = inputs
        cudnn, out = (image.new_zeros(image.shape[:2]) for _ in range(2))
        return {
            "cuDNN": self._native.bind("cudnn_channel_sum", cudnn, image, cudnn, len(image), 3),
            "torch": partial(torch.sum, image, dim=2, out=out),
            "torch.compile": partial(torch_channel_sum, image),
        }

    def _addmv(self, inputs: list[Array]) -> Peers:
        addend, mat, vec = inputs
        out = addend.clone()
        return {"cuBLAS": self._native.bind("cublas_addmv", out, out, mat, vec, len(mat))}

    def _count(self, inputs: list[Array]) -> Peers:
        *columns, area = inputs
        bins = self.place(np.zeros(BINS, np.int32))
        arguments = [*columns, len(columns[0]), area, len(area), bins]
        return {"CUB": self._native.bind("cub_count", bins, *arguments)}
