"""The command behind ./dev bench."""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from . import measure
from .library import Library
from .machine import Machine, open_machine
from .package import run_package_rows
from .result import NAME_WIDTH, Result, Targets
from .rows import ROWS
from .workload import Maker, Row, Sizes, Workload

ROUNDS = 15
CASE_ROUNDS = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Halation beside its peers.")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--only", metavar="PREFIX", default="", help="the rows that start so")
    parser.add_argument("--json", metavar="FILE", type=Path, help="also write the results here")
    parser.add_argument("--library", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--against",
        metavar="LIB",
        type=Path,
        nargs="+",
        default=[],
        help="also time these copies of libhalation_bench.so, built with other schedules",
    )
    parser.add_argument("--no-peers", action="store_true", help="time Halation alone")
    return parser.parse_args()


def variants(row: Row, machine: Machine, prefix: str) -> Iterator[tuple[str, Sizes, int]]:
    """Each wanted variant's name, sizes and threads."""
    threads = {"": machine.threads, **machine.thread_variants}
    every = [(row.name + suffix, machine.sizes, count) for suffix, count in threads.items()]
    odd = (row.name + ".odd", machine.sizes.odd(), machine.threads)
    every = every[-1:] if row.is_brief else [*every, odd]
    return (variant for variant in every if variant[0].startswith(prefix))


def verdict(result: Result, targets: Targets | None) -> str:
    figures = f"{result.share:.2f} of the limit"
    if result.peer:
        figures = f"{result.ratio:.2f}x {result.peer}, {figures}"
    met = result.meets(targets)
    if targets is None or met is None:
        return figures
    ratio, share = result.scaled(targets)
    return f"{figures}: {'meets' if met else 'MISSES'} {ratio:.3g} / {share:.2g}"


def run_workload(
    options: argparse.Namespace, machine: Machine, row: Row | None, name: str, work: Workload
) -> Result | None:
    """Nothing where a result was wrong. Without a row, it is one of a row's many cases."""
    inputs = [machine.place(array) for array in work.inputs]
    builds = {"Halation": options.library, **{path.stem: path for path in options.against}}
    contenders = {
        label: measure.halation(machine, Library(path), work, inputs)
        for label, path in builds.items()
    }
    if work.built_in:
        label = "a constant" if work.built_in.text else "built-in"
        peers = {label: measure.halation(machine, Library(options.library), work.built_in, inputs)}
    else:
        peers = machine.peers(row.name, inputs) if row and not options.no_peers else {}
    wrong = "; ".join(measure.mismatches(machine, work, contenders, peers))
    limits = measure.limits(machine, work)
    rounds = ROUNDS if row and not (row.is_brief or row.is_long) else CASE_ROUNDS
    times = measure.medians(
        machine, contenders | peers | limits, work.calls_a_sample, rounds, peers
    )

    peer = min(peers, key=times.__getitem__, default=None)
    peer_ms = times[peer] if peer else None
    limit_ms = max(times[label] for label in limits) / work.calls_a_sample
    result = Result(
        name, options.device, machine.hardware, times["Halation"], peer, peer_ms, limit_ms
    )
    targets = row.targets.get(options.device) if row else None
    outcome = f"FAILED: {wrong}" if wrong else verdict(result, targets)
    listed = ", ".join(f"{label} {ms:.4g}" for label, ms in times.items())
    gap = "\n" + " " * NAME_WIDTH if row else "; "
    print(f"{name:{NAME_WIDTH}}{outcome}{gap}{listed}", flush=True)
    return None if wrong else result


@lru_cache(maxsize=1)
def workload(make: Maker, sizes: Sizes, library: Path) -> Workload:
    """Kept for the next variant, which may differ only in its threads."""
    return make(sizes, Library(library))


def run_variant(
    options: argparse.Namespace, machine: Machine, row: Row, name: str, sizes: Sizes
) -> Result | None:
    if not isinstance(row.make, Mapping):
        return run_workload(options, machine, row, name, workload(row.make, sizes, options.library))
    cases = [
        run_workload(options, machine, None, f"  {case}", workload(make, sizes, options.library))
        for case, make in row.make.items()
    ]
    if not all(cases):
        return None
    slowest = min(filter(None, cases), key=lambda case: case.share)
    result = replace(slowest, name=name)
    outcome = verdict(result, row.targets.get(options.device))
    print(f"{name:{NAME_WIDTH}}{outcome}, for {slowest.name.strip()}", flush=True)
    return result


def main() -> int:
    options = parse_arguments()
    rows = [row for row in ROWS if row.name.startswith(options.only[: len(row.name)])]
    with_files = options.device == "cpu" and "files.".startswith(options.only[: len("files.")])
    with_python = "python.".startswith(options.only[: len("python.")])
    # A grid takes minutes, so it must be asked for.
    with_grid = options.only.startswith("grid")
    if not rows and not (with_files or with_python or with_grid):
        names = ", ".join(row.name for row in ROWS)
        sys.exit(
            f"No row starts with {options.only}. Rows: {names}, "
            "files, python, grid.filter, grid.reduce"
        )
    machine = open_machine(options.device)
    print(f"{machine.hardware}; medians in ms")

    results = []
    for row in rows:
        for name, sizes, threads in variants(row, machine, options.only):
            default, machine.threads = machine.threads, threads
            results.append(run_variant(options, machine, row, name, sizes))
            machine.threads = default
    if with_files:
        from .apps.files import run_file_rows

        apps = options.library.resolve().parent.parent / "bin"
        results += run_file_rows(machine, apps, options.only, with_peers=not options.no_peers)
    if with_python:
        results += run_package_rows(machine, options.device, Library(options.library), options.only)
    if with_grid:
        from .grid import run_grids

        library = Library(options.library)
        results += run_grids(machine, options.device, library, not options.no_peers, options.only)
    if not results:
        sys.exit(f"Nothing that starts with {options.only} was timed")
    if options.json:
        right = [asdict(result) for result in results if result]
        options.json.write_text(json.dumps(right, indent=2) + "\n")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
