"""The GPU and its peers. It needs nvcc, cuBLAS, cuDNN, NPP, PyTorch and CuPy."""

from functools import cached_property, partial

import torch

from .count.cuda import event_peers, pixel_peers
from .library import Array
from .linalg.cuda import addmv_peers, gemm_peers
from .machine import Contender, NativePeers, Peers
from .pipeline.cuda import pipe_peers
from .plan.cuda import application_peers, plan_peers
from .reduce.cuda import grey, reduce_peers
from .standard.cuda import library_peers
from .stencil.cuda import stencil_peers
from .steps.cuda import step_peers
from .workload import Sizes

# The GPU spins this long before a sample of one call, so that no contender waits for Python. A
# sample of many is about the cost of calling, which that would hide.
HEAD_START_CYCLES = 2_000_000
NVCC = ["nvcc", "-std=c++17", "-O3", "-arch=native", "-Xcompiler=-fPIC", "-w"]


class Cuda:
    def __init__(self) -> None:
        self.hardware = str(torch.cuda.get_device_name())
        self.sizes = Sizes(
            image_side=8192,
            grey_bytes_side=16384,
            volume_depth=1024,
            matrix_side=16384,
            half_matrix_side=23168,
            long_side=16 << 20,
            product_side=4096,
            products=1 << 20,
            events=64 << 20,
            batch_bytes=1 << 30,
            frame_rows=4 * 1080,
            frame_columns=4 * 1920,
            short_rows=64 * 200_000,
            feature_batch=16 * 16,
            cube_side=768,
            lattice_side=4096,
            on_gpu=True,
        )
        self.thread_variants: dict[str, int] = {}
        self.threads = 1
        self.settle_seconds = 0.0

    def place(self, array: Array) -> Array:
        return torch.from_numpy(array).cuda()

    def fetch(self, array: Array) -> Array:
        return torch.as_tensor(array).cpu().numpy()

    def difference(self, first: Array, second: Array) -> float:
        first = torch.as_tensor(first).cuda()
        if first.dtype == torch.uint16:  # which PyTorch only stores
            first = first.int()
        second = torch.as_tensor(second).to(first)
        if first.is_complex():
            return float((first - second).abs().max())
        return float((torch.maximum(first, second) - torch.minimum(first, second)).max())

    def copy(self, size: int) -> Contender:
        source = torch.rand(size // 4, device="cuda")
        return partial(torch.empty_like(source).copy_, source)

    def read(self, size: int) -> Contender:
        source, seen = torch.rand(size // 4, device="cuda"), torch.zeros(1, device="cuda")
        return self._limits.bind("parallel_read", seen, source, seen, 4 * len(source))

    def multiply_add(self, kind: str, count: int) -> Contender:
        seed = torch.full((1,), 0.5, dtype=getattr(torch, kind), device="cuda")
        return self._limits.bind(f"multiply_add_{kind}", seed, seed, count)

    def peers(self, row: str, inputs: list[Array]) -> Peers:
        if row.startswith("stencil."):
            return stencil_peers(self, self._npp, row, inputs[0])
        if row == "reduce.mean_rgb8":
            return grey(self._npp, inputs[0])
        if row.startswith("reduce."):
            return reduce_peers(self.native, row, inputs[0])
        if row == "count.image_u8":
            return pixel_peers(self, self._npp, inputs[0])
        if row.startswith("count."):
            return event_peers(self, self._counts, row, inputs)
        if row.startswith("pipe."):
            return pipe_peers(row, inputs)
        if row.startswith(("plan.", "spelling.")):
            return plan_peers(self._npp, row, inputs)
        if row.startswith("language."):
            return application_peers(self, lambda: self._counts, row, inputs)
        if row.startswith("library."):
            return library_peers(self, self._npp, row, inputs)
        if row.startswith("steps."):
            return step_peers(row, inputs)
        if row.startswith("addmv."):
            return addmv_peers(self.native, inputs)
        return gemm_peers(self.native, inputs)

    def time(self, contender: Contender, calls: int, samples: int = 5) -> list[float]:
        times = []
        for _ in range(samples):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            torch.cuda._sleep(HEAD_START_CYCLES if calls == 1 else 0)
            start.record()
            for _ in range(calls):
                contender()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) / calls)
        return times[-3:]

    @cached_property
    def native(self) -> NativePeers:
        return NativePeers(NVCC, "cuda_peers.cu", ["-lcublas", "-lcudnn"])

    @cached_property
    def _limits(self) -> NativePeers:
        return NativePeers(NVCC, "cuda_limits.cu", [])

    @cached_property
    def _npp(self) -> NativePeers:
        return NativePeers(NVCC, "npp_peers.cu", ["-lnppif", "-lnppig", "-lnppicc", "-lnppist"])

    @cached_property
    def _counts(self) -> NativePeers:
        return NativePeers(NVCC, "count_peers.cu", [])
