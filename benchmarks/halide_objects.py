"""Calls a pipeline that Halide alone has compiled, with its own runtime."""

import atexit
import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, Structure, byref, c_int32, c_uint8, c_uint16, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from .library import Array, address, view
from .machine import Machine

TYPE_CODES = {"i": 0, "u": 1, "f": 2}


class HalideBuffer(Structure):
    _fields_ = (
        ("device", c_uint64),
        ("device_interface", c_void_p),
        ("host", c_void_p),
        ("flags", c_uint64),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("dimensions", c_int32),
        ("dim", POINTER(c_int32)),
        ("padding", c_void_p),
    )


def current_context(_user: int, context: int, _create: int) -> int:
    return int(ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(c_void_p(context)))


def keep_context(_user: int) -> int:
    return 0


def print_error(_user: int, message: bytes) -> None:
    print(message.decode().strip()[:200])


ACQUIRE_CONTEXT = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_uint8)(current_context)
RELEASE_CONTEXT = ctypes.CFUNCTYPE(c_int32, c_void_p)(keep_context)
ERROR_HANDLER = ctypes.CFUNCTYPE(None, c_void_p, ctypes.c_char_p)(print_error)


def describe(array: Array, host: Array, interface: int | None) -> HalideBuffer:
    own = view(array)
    axes = [(0, own.shape[axis], own.strides[axis], 0) for axis in reversed(range(own.rank))]
    element = np.dtype(str(array.dtype).removeprefix("torch."))
    return HalideBuffer(
        address(array) if interface else 0,
        interface,
        address(host),
        0,
        TYPE_CODES[element.kind],
        8 * element.itemsize,
        1,
        own.rank,
        (c_int32 * 16)(*(number for axis in axes for number in axis)),
    )


def halide_call(
    machine: Machine, path: Path, name: str, arguments: Sequence[Array]
) -> Callable[[], None]:
    """The arguments are placed arrays, of which the output is the last, and ctypes' numbers."""
    library = ctypes.CDLL(str(path.resolve()))
    library.halide_set_error_handler(ERROR_HANDLER)
    # Threads that have started would go on working.
    library.halide_shutdown_thread_pool()
    library.halide_set_num_threads(machine.threads)
    interface = None
    if not isinstance(arguments[-1], np.ndarray):
        ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
        library.halide_set_cuda_acquire_context(ACQUIRE_CONTEXT)
        library.halide_set_cuda_release_context(RELEASE_CONTEXT)
        # Halide would call those once Python has gone, so a function that fails takes over.
        atexit.register(library.halide_set_cuda_acquire_context, library.getpid)
        library.halide_reuse_device_allocations(None, True)
        library.halide_cuda_device_interface.restype = c_void_p
        interface = library.halide_cuda_device_interface()
    # A schedule may leave a stage on the host.
    pairs = [(own, machine.fetch(own) if hasattr(own, "shape") else None) for own in arguments]
    function = library[name]

    def call() -> None:
        given = (
            own if host is None else byref(describe(own, host, interface)) for own, host in pairs
        )
        if function(*given):
            raise RuntimeError("it does not run")

    return call
