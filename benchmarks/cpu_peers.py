"""Which peers a row has on the CPU. ./dev tune needs none, so only ./dev bench installs them."""

from functools import cache

import cv2
from threadpoolctl import threadpool_limits

from .count.cpu import count_peers
from .library import Array
from .linalg.cpu import addmv_peers, gemm_peers
from .machine import NATIVE_CXX, Machine, NativePeers, Peers
from .pipeline.cpu import pipe_peers
from .plan.cpu import plan_peers
from .reduce.cpu import reduce_peers
from .standard.cpu import library_peers
from .stencil.cpu import stencil_peers
from .steps.cpu import step_peers


@cache
def native() -> NativePeers:
    return NativePeers(NATIVE_CXX, "cpu_peers.cpp", [])


def peers_of(machine: Machine, row: str, inputs: list[Array]) -> Peers:
    cv2.setNumThreads(machine.threads)
    threadpool_limits(machine.threads, "blas")
    if row.startswith("stencil."):
        return stencil_peers(machine, native(), row, inputs[0])
    if row.startswith("reduce."):
        return reduce_peers(machine, row, inputs[0])
    if row.startswith("count."):
        return count_peers(machine, native(), row, inputs)
    if row.startswith("pipe."):
        return pipe_peers(machine, row, inputs)
    if row.startswith(("plan.", "spelling.", "language.")):
        return plan_peers(machine, row, inputs)
    if row.startswith("library."):
        return library_peers(machine, row, inputs)
    if row.startswith("steps."):
        return step_peers(machine, row, inputs)
    if row.startswith("addmv."):
        return addmv_peers(machine, native(), inputs)
    return gemm_peers(machine, native(), inputs)
