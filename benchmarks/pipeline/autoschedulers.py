"""The pipelines' rows beside Halide's own autoschedulers: ./dev autoschedule."""

import argparse
import subprocess
import time
from pathlib import Path

import numpy as np

from .. import measure
from ..__main__ import CASE_ROUNDS
from ..halide_objects import halide_call
from ..library import Array, Library, on_every_core
from ..machine import Contender, Machine, bound, open_machine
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


def contender(machine: Machine, path: Path, work: Workload, inputs: list[Array]) -> Contender:
    output = machine.place(np.zeros(work.output_shape, work.output_type))
    result = output.reshape(()) if work.output_shape == (1,) else output
    return bound(halide_call(machine, path, "autoscheduled", [*inputs, result]), [], output)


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


if __name__ == "__main__":
    main()
