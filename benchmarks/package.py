"""The Python package beside scipy.ndimage or cupyx.scipy.ndimage. Its limit is the C library."""

from collections.abc import Iterator
from ctypes import byref, c_double
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from . import measure
from .library import Array, Library, stencil_options, view
from .machine import Contender, Machine, Peers
from .result import NAME_WIDTH, Result, Targets
from .workload import uniform

ROUNDS = 15
SMALL_SIDE, SMALL_CALLS = 8, 500
BORDER_SYMMETRIC = 2


@dataclass(frozen=True)
class Case:
    function: str
    parameter: float
    kind: int  # the same filter's halation_filter_kind
    dtype: str
    tolerance: float = 0


CASES = {
    "gaussian2_f32": Case("gaussian_filter", 2, 4, "float32", 1e-3),
    "uniform5_f64": Case("uniform_filter", 5, 3, "float64", 1e-6),
    "median3_u16": Case("median_filter", 3, 10, "uint16"),
    "maximum15_u8": Case("maximum_filter", 15, 12, "uint8"),
}
LARGE: Targets = (1, 0.95)
SMALL: Targets = (1, 0)


def package_targets(name: str) -> Targets:
    return SMALL if name.endswith(".8x8") else LARGE


def _run(machine: Machine, device: str, library: Library, name: str, case: Case) -> Result | None:
    """A small array's result is new, as in most programs. A large one's is made beforehand."""
    is_small = package_targets(name) == SMALL
    side = SMALL_SIDE if is_small else machine.sizes.image_side
    image = machine.place((255 * uniform(1, side, side)).astype(case.dtype))
    # One for all, since where an array lies changes its speed by more than the target allows.
    out = machine.place(np.zeros((side, side), case.dtype))
    native: Any = import_module("cupy" if device == "cuda" else "numpy").asarray
    peer = "cupyx.scipy.ndimage" if device == "cuda" else "scipy.ndimage"

    def call(module: str) -> partial[Array]:
        function = getattr(import_module(module), case.function)
        return partial(
            function, native(image), case.parameter, output=None if is_small else native(out)
        )

    options = stencil_options(2)
    options.border = BORDER_SYMMETRIC
    arguments = [
        byref(view(image)),
        case.kind,
        c_double(case.parameter),
        byref(view(out)),
        byref(options),
    ]
    contenders: Peers = {
        "Halation": call("halation.ndimage"),
        peer: call(peer),
        "C": library.bind(
            "filter",
            arguments,
            machine.threads,
            lambda size: machine.place(np.zeros(size + 1, np.uint8)),
            out,
        ),
    }

    def result_of(contender: Contender) -> Array:
        native(out).fill(0)
        return machine.fetch(contender()).astype(np.float64)

    ours, *others = map(result_of, contenders.values())
    if not (apart := max(np.abs(ours - other).max() for other in others)) <= case.tolerance:
        print(f"{name:{NAME_WIDTH}}FAILED: the results are {apart} apart")
        return None
    times = measure.medians(machine, contenders, SMALL_CALLS if is_small else 1, ROUNDS, contenders)
    result = Result(
        name, device, machine.hardware, times["Halation"], peer, times[peer], times["C"]
    )
    listed = ", ".join(f"{label} {ms:.4g}" for label, ms in times.items())
    print(
        f"{name:{NAME_WIDTH}}{result.ratio:.2f}x {peer}, {result.share:.2f} of C; {listed}",
        flush=True,
    )
    return result


def run_package_rows(
    machine: Machine, device: str, library: Library, prefix: str
) -> Iterator[Result | None]:
    """Nothing for a row whose results differ."""
    threads, machine.threads = machine.threads, 1
    with import_module("halation").threads(1):
        for label, case in CASES.items():
            for name in (f"python.{label}", f"python.{label}.8x8"):
                if name.startswith(prefix):
                    yield _run(machine, device, library, name, case)
    machine.threads = threads
