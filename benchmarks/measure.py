"""Checks a row's contenders, then times them in turn."""

from collections.abc import Collection, Iterator
from statistics import median

import numpy as np

from .library import Array, Library
from .machine import Contender, Machine, Peers
from .workload import Workload

# Work mostly reads if it writes at most this share of what it reads.
MOSTLY_READS = 1 / 3
# A peer that takes this many times the fastest one's time is timed in the first round alone.
HOPELESS = 4


def limits(machine: Machine, work: Workload) -> Peers:
    """The longest of their times is the limit of a whole sample.

    Each does all the sample's work in one call: a small copy would time the call, not the memory.
    """
    calls = work.calls_a_sample
    moved = calls * (work.bytes_read + work.bytes_written)
    if work.bytes_written <= MOSTLY_READS * work.bytes_read:
        bounds = {"read": machine.read(moved)}
    else:
        # A copy moves each of its bytes twice.
        bounds = {"copy": machine.copy(moved // 2)}
    if work.multiply_adds:
        bounds["peak"] = machine.multiply_add(work.output_type, calls * work.multiply_adds)
    return bounds


def halation(machine: Machine, build: Library, work: Workload, inputs: list[Array]) -> Contender:
    output = np.full(work.output_shape, 123, work.output_type)
    if not work.output_on_host:
        output = machine.place(output)
    return build.bind(
        work.function,
        work.arguments(inputs, output),
        machine.threads,
        lambda size: machine.place(np.zeros(size + 1, np.uint8)),
        output,
    )


def mismatches(machine: Machine, work: Workload, ours: Peers, peers: Peers) -> Iterator[str]:
    """Holds each to the reference's bands, and the whole of its result to Halation's."""
    first = None
    for name, contender in (ours | peers).items():
        result = contender().reshape(work.output_shape)
        first = result if first is None else first
        if name in peers and work.odd_share:
            if (share := np.mean(machine.fetch(result) != machine.fetch(first))) > work.odd_share:
                yield f"{name} differs from Halation in {share:.2%} of the elements"
            continue
        if name in peers and work.peer_mean:
            mean = np.abs(machine.fetch(result) - machine.fetch(first).astype(np.float32)).mean()
            if not mean <= work.peer_mean:
                yield f"{name} is {mean} from Halation on average"
            continue
        errors = [
            np.abs(machine.fetch(result[top : top + len(band)]) - band).max()
            for top, band in work.expected.items()
        ]
        rounding = work.peer_rounding if name in peers else 0
        if not np.max(errors, initial=0) <= work.tolerance + rounding:
            yield f"{name} is {np.max(errors)} from the reference"
        elif not (apart := machine.difference(result, first)) <= 2 * work.tolerance + rounding:
            yield f"{name} is {apart} from Halation"


def medians(
    machine: Machine,
    contenders: Peers,
    calls_a_sample: int,
    rounds: int,
    peers: Collection[str] = (),
) -> dict[str, float]:
    """`peers` names those of the contenders that may be left behind."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        best = {name: min(samples[name], default=0) for name in peers}
        for name, contender in contenders.items():
            if name not in best or best[name] <= HOPELESS * min(best.values()):
                samples[name] += machine.time(contender, calls_a_sample)
    return {name: median(times) for name, times in samples.items()}
