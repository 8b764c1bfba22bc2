"""The pipelines' rows beside Halide's own autoschedulers: ./dev autoschedule."""

import argparse
import ctypes
import os
import subprocess
import time
from ctypes import POINTER, Structure, byref, c_int32, c_uint8, c_uint16, c_uint64, c_void_p
from pathlib import Path

import numpy as np

from .. import measure
from ..__main__ import CASE_ROUNDS
from ..library import Array, Library, address, on_every_core, view
from ..machine import Contender, Machine, open_machine
from ..result import NAME_WIDTH
from ..workload import Workload
from .rows import PIPE_ROWS

ROOT = Path(__file__).parents[2]
# Each row's source, and the output that it times.
SOURCES = {
    "pipe.edges": ("examples/pipelines/edges.pipe", "strong"),
    "pipe.spots": ("examples/pipelines/spots.pipe", "spots"),
    "pipe.unsharp": ("examples/pipelines/unsharp.pipe", "sharp"),
    "pipe.harris": ("examples/pipelines/harris.pipe", "response"),
    "pipe.cross": ("benchmarks/cross.pipe", "laplacian"),
}
# The autoschedulers, Halide's target and the side of the images.
DEVICES = {
    "cpu": (["Adams2019", "Mullapudi2016", "Li2018"], "host", 4096),
    "cuda": (
        ["Anderson2021", "Mullapudi2016", "Li2018"],
        "x86-64-linux-cuda-cuda_capability_80",
        8192,
    ),
}
COMPILE_SECONDS = 300
# A slower schedule is timed once.
SLOW_SECONDS = 0.3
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


def compile_all(options: argparse.Namespace) -> None:
    autoschedulers, target, side = DEVICES[options.device]
    options.folder.mkdir(parents=True, exist_ok=True)
    jobs = [(row, name) for row in SOURCES for name in autoschedulers]

    def compile_one(job: int) -> Array:
        row, name = jobs[job]
        source, output = SOURCES[row]
        built, shared = (options.folder / f"{row}.{name}.{suffix}" for suffix in ("o", "so"))
        shared.unlink(missing_ok=True)
        command = [options.program, ROOT / source, output, name, target, str(side), built]
        try:
            subprocess.run(
                command, check=True, capture_output=True, text=True, timeout=COMPILE_SECONDS
            )
            subprocess.run(
                ["cc", "-shared", "-s", "-Wl,-Bsymbolic", built, "-o", shared, "-lm"], check=True
            )
            built.unlink()
        except subprocess.CalledProcessError as error:
            print(f"{name} failed on {row}: {(error.stderr or '').strip()[-300:]}", flush=True)
        except subprocess.TimeoutExpired:
            print(f"{name} did not finish {row} in {COMPILE_SECONDS} s", flush=True)

    on_every_core(compile_one, range(len(jobs)))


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


def contender(machine: Machine, path: Path, work: Workload, inputs: list[Array]) -> Contender:
    library = ctypes.CDLL(str(path.resolve()))
    library.halide_set_error_handler(ERROR_HANDLER)
    output = machine.place(np.zeros(work.output_shape, work.output_type))
    interface = None
    if not isinstance(output, np.ndarray):
        ctypes.CDLL("libcuda.so.1", ctypes.RTLD_GLOBAL)
        library.halide_set_cuda_acquire_context(ACQUIRE_CONTEXT)
        library.halide_set_cuda_release_context(RELEASE_CONTEXT)
        library.halide_reuse_device_allocations(None, True)
        library.halide_cuda_device_interface.restype = c_void_p
        interface = library.halide_cuda_device_interface()
    result = output.reshape(()) if work.output_shape == (1,) else output

    arrays = [*inputs, result]
    # A schedule may leave a stage on the host.
    pairs = [(each, machine.fetch(each)) for each in arrays]

    def call() -> Array:
        if library.autoscheduled(*(byref(describe(own, host, interface)) for own, host in pairs)):
            raise RuntimeError("it does not run")
        return output

    return call


def timed(machine: Machine, work: Workload, ours: Contender, theirs: Contender) -> str:
    try:
        if wrong := "; ".join(
            measure.mismatches(machine, work, {"Halation": ours}, {"it": theirs})
        ):
            return wrong
    except RuntimeError as error:
        return str(error)
    start = time.perf_counter()
    machine.fetch(theirs().reshape(-1)[:1])
    if (seconds := time.perf_counter() - start) > SLOW_SECONDS:
        return f"{seconds * 1e3:.4g} in one call"
    times = measure.medians(machine, {"ours": ours, "theirs": theirs}, 1, CASE_ROUNDS)
    return f"{times['theirs']:.4g}, beside Halation's {times['ours']:.4g}"


def time_all(options: argparse.Namespace) -> None:
    machine = open_machine(options.device)
    build = Library(options.library)
    print(f"{machine.hardware}; medians in ms")
    for row in PIPE_ROWS:
        assert callable(row.make)
        work = row.make(machine.sizes, build)
        inputs = [machine.place(array) for array in work.inputs]
        ours = measure.halation(machine, build, work, inputs)
        for name in DEVICES[options.device][0]:
            path = options.folder / f"{row.name}.{name}.so"
            outcome = "it was not compiled"
            if path.exists():
                outcome = timed(machine, work, ours, contender(machine, path, work, inputs))
            print(f"{row.name + ' ' + name:{NAME_WIDTH}}{outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["compile", "time"])
    parser.add_argument("--device", choices=DEVICES, required=True)
    for flag in ("--folder", "--program", "--library"):
        parser.add_argument(flag, type=Path)
    options = parser.parse_args()
    (compile_all if options.action == "compile" else time_all)(options)
    # Halide's runtime would call the hooks above once Python has gone.
    os._exit(0)


if __name__ == "__main__":
    main()
