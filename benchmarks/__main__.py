"""The command behind ./dev bench."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from . import measure
from .library import Library
from .machine import Machine
from .rows import ROWS
from .workload import Row, Workload

ODD_SHARE = 0.7
AT_THE_LIMIT = 0.95
NAME_WIDTH = 28


@dataclass(frozen=True)
class Result:
    name: str
    device: str
    hardware: str
    ms: float
    peer: str | None
    peer_ms: float | None
    limit_ms: float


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


def open_machine(device: str) -> Machine:
    # Each device's peers are imported only where they are wanted.
    if device == "cuda":
        from .cuda import Cuda

        return Cuda()
    from .cpu import Cpu

    return Cpu()


def variants(
    row: Row, machine: Machine, build: Library, prefix: str
) -> Iterator[tuple[str, Workload, int]]:
    """Each wanted variant's name, workload and threads."""
    default = machine.threads
    for sizes, threads_by_suffix in (
        (machine.sizes, {"": default, **machine.thread_variants}),
        (machine.sizes.odd(), {".odd": default}),
    ):
        wanted = [suffix for suffix in threads_by_suffix if (row.name + suffix).startswith(prefix)]
        if wanted:
            work = row.make(sizes, build)
            yield from ((row.name + suffix, work, threads_by_suffix[suffix]) for suffix in wanted)


def verdict(result: Result, targets: tuple[float, float]) -> str:
    share = result.limit_ms / result.ms
    if result.peer_ms is None:
        return f"{share:.2f} of the limit"
    ratio = result.peer_ms / result.ms
    figures = f"{ratio:.2f}x {result.peer}, {share:.2f} of the limit"
    if result.name.endswith(".1t"):
        return figures
    scale = ODD_SHARE if result.name.endswith(".odd") else 1
    ratio_target, share_target = (scale * target for target in targets)
    met = share >= AT_THE_LIMIT or (ratio >= ratio_target and share >= share_target)
    return f"{figures}: {'meets' if met else 'MISSES'} {ratio_target:.3g} / {share_target:.2g}"


def run_variant(
    options: argparse.Namespace, machine: Machine, row: Row, name: str, work: Workload
) -> Result | None:
    """Nothing where a result was wrong."""
    inputs = [machine.place(array) for array in work.inputs]
    builds = {"Halation": options.library, **{path.stem: path for path in options.against}}
    contenders = {
        label: measure.halation(machine, Library(path), work, inputs)
        for label, path in builds.items()
    }
    peers = {} if options.no_peers else machine.peers(row.name, inputs)
    wrong = "; ".join(measure.mismatches(machine, work, contenders, peers))
    # A copy moves each of its bytes twice.
    limit = machine.copy(work.fewest_bytes() // 2)
    times = measure.medians(machine, {**contenders, **peers, "limit": limit}, work.calls_a_sample)

    peer = min(peers, key=times.__getitem__, default=None)
    peer_ms = times[peer] if peer else None
    result = Result(
        name, options.device, machine.hardware, times["Halation"], peer, peer_ms, times["limit"]
    )
    outcome = f"FAILED: {wrong}" if wrong else verdict(result, row.targets[options.device])
    print(f"{name:{NAME_WIDTH}}{outcome}")
    print(
        " " * NAME_WIDTH + ", ".join(f"{label} {ms:.4g}" for label, ms in times.items()), flush=True
    )
    return None if wrong else result


def main() -> int:
    options = parse_arguments()
    rows = [row for row in ROWS if row.name.startswith(options.only[: len(row.name)])]
    if not rows:
        sys.exit(f"No row starts with {options.only}. Rows: {', '.join(row.name for row in ROWS)}")
    machine = open_machine(options.device)
    print(f"{machine.hardware}; medians in ms")

    results = []
    for row in rows:
        for name, work, threads in variants(row, machine, Library(options.library), options.only):
            default, machine.threads = machine.threads, threads
            results.append(run_variant(options, machine, row, name, work))
            machine.threads = default
    if options.json:
        right = [asdict(result) for result in results if result]
        options.json.write_text(json.dumps(right, indent=2) + "\n")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
