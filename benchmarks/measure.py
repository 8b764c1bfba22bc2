"""Checks a row's contenders, then times them in turn."""

from statistics import median

import numpy as np

from .library import Array, Library
from .machine import Contender, Machine, Peers
from .rows import Workload

ROUNDS = 15


class WrongResultError(Exception):
    pass


def halation(machine: Machine, build: Library, work: Workload, inputs: list[Array]) -> Contender:
    output = machine.place(np.full(work.expected.shape, -12345, work.output_type))
    call = build.bind(
        work.function,
        work.arguments(inputs, output),
        machine.threads,
        lambda size: machine.place(np.zeros(size + 1, np.uint8)),
    )

    def run() -> Array:
        call()
        return output

    return run


def check(machine: Machine, work: Workload, contenders: Peers) -> None:
    for name, contender in contenders.items():
        result = machine.fetch(contender()).reshape(work.expected.shape)
        error = np.abs(result - work.expected).max()
        if not error <= work.tolerance:
            raise WrongResultError(f"{name} is off by {error}; the tolerance is {work.tolerance}")


def medians(machine: Machine, contenders: Peers) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            samples[name] += machine.time(contender)
    return {name: median(times) for name, times in samples.items()}
