"""Two builds of one family, in turns: the end of ./dev tune."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from statistics import median

from . import measure
from .library import Library
from .machine import Machine, open_machine
from .result import NAME_WIDTH
from .rows import ROWS
from .workload import Maker, Workload

ROUNDS = 12


@dataclass(frozen=True)
class Change:
    """Of the time, as fractions."""

    size: float
    noise: float

    @property
    def verdict(self) -> str:
        if abs(self.size) <= self.noise:
            return "within the noise"
        return "faster" if self.size < 0 else "SLOWER"


def change_between(before: list[float], again: list[float], after: list[float]) -> Change:
    """Each list has a time for each round, and `again` is the first build's with other buffers."""
    changes = sorted(
        2 * new / (old + same) - 1 for old, same, new in zip(before, again, after, strict=True)
    )
    size = median(changes)
    # These two ranks hold the true median about 95 times in 100, whatever the distribution.
    rank = max(0, int((len(changes) - 1.96 * sqrt(len(changes))) / 2))
    scatter = max(size - changes[rank], changes[-1 - rank] - size)
    bias = median(same / old - 1 for old, same in zip(before, again, strict=True))
    return Change(size, scatter + abs(bias))


def workloads(prefix: str, only: str) -> Iterator[tuple[str, Maker]]:
    for row in ROWS:
        # A row of many cases takes minutes, so it must be asked for.
        cases = row.make if isinstance(row.make, Mapping) else {"": row.make}
        if row.name.startswith(prefix) and row.name.startswith(only) and (only or len(cases) == 1):
            yield from ((f"{row.name} {case}".strip(), make) for case, make in cases.items())


def compare(machine: Machine, name: str, work: Workload, before: Library, after: Library) -> bool:
    inputs = [machine.place(array) for array in work.inputs]
    builds = {"before": before, "after": after, "before again": before}
    calls = {
        label: measure.halation(machine, build, work, inputs) for label, build in builds.items()
    }
    if wrong := "; ".join(measure.mismatches(machine, work, calls, {})):
        print(f"{name:{NAME_WIDTH}}FAILED: {wrong}", flush=True)
        return False

    times: dict[str, list[float]] = {label: [] for label in calls}
    order = list(calls)
    for _ in range(ROUNDS):
        for label in order:
            times[label].append(median(machine.time(calls[label], work.calls_a_sample)))
        order.append(order.pop(0))
    change = change_between(times["before"], times["before again"], times["after"])
    old, new = median(times["before"] + times["before again"]), median(times["after"])
    figures = f"{old:9.4g}{new:9.4g}{change.size:+9.1%}{change.noise:8.1%}"
    print(f"{name:{NAME_WIDTH}}{figures}  {change.verdict}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev tune", description=__doc__)
    parser.add_argument("family")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--only", metavar="PREFIX", default="", help="the rows that start so")
    parser.add_argument("--before", type=Path, required=True)
    parser.add_argument("--after", type=Path, required=True)
    options = parser.parse_args()

    prefix = "pipe." if options.family == "pipeline" else f"{options.family}."
    chosen = list(workloads(prefix, options.only))
    if not chosen:
        names = ", ".join(row.name for row in ROWS if row.name.startswith(prefix))
        sys.exit(f"No row of {options.family} starts with {options.only}. Rows: {names}")
    machine = open_machine(options.device)
    machine.settle_seconds = 0
    before, after = Library(options.before), Library(options.after)
    print(f"{machine.hardware}; medians in ms")
    print(f"{'':{NAME_WIDTH}}{'before':>9}{'after':>9}{'change':>9}{'noise':>8}")
    right = [
        compare(machine, name, make(machine.sizes, after), before, after) for name, make in chosen
    ]
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
