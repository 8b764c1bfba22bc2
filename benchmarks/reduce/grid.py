"""The cells of grid.reduce: four ops of every real type, over four kinds of axes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from statistics import median

import numpy as np

from ..library import Array, Library, Op, Reals, reduce_arguments
from ..machine import Machine, Peers
from ..measure import HOPELESS, MOSTLY_READS
from ..result import Result, WrongResultError

BYTES = {"cpu": 64 << 20, "cuda": 1 << 30}
TYPES = {
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
}
OPS = (Op.SUM, Op.MAX, Op.ARGMAX, Op.VAR)
# The array's columns, and the axis that is reduced. 0 columns are all its elements.
AXES = {"inner8": (8, 1), "inner1024": (1024, 1), "outer": (1 << 14, 0), "all": (0, 1)}
# The values repeat after so many, which no row's length divides.
PERIOD = 1_000_003
CHECKED = 5
ROUNDS = 3


@dataclass(frozen=True)
class Cell:
    op: Op
    type: str
    axes: str

    @property
    def name(self) -> str:
        return f"grid.reduce.{self.op.name.lower()}.{self.type}.{self.axes}"

    @property
    def axis(self) -> int:
        return AXES[self.axes][1]

    @property
    def is_float(self) -> bool:
        return "f" in self.type

    @property
    def output_type(self) -> str:
        if self.op == Op.ARGMAX:
            return "i64"
        if self.is_float or self.op == Op.MAX:
            return self.type
        return "f64" if self.op == Op.VAR else "i64"

    def tolerance(self, of_peer: bool) -> float:
        """As a share of the largest result. A peer may add in its input's precision."""
        if self.op in (Op.MAX, Op.ARGMAX) or (self.op == Op.SUM and not self.is_float):
            return 0
        rounding = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-23}.get(self.output_type, 1e-9)
        return max(4 * rounding, 1e-3) if of_peer else rounding


PeerMaker = Callable[[Cell, Array], Peers]


def cells() -> Iterator[Cell]:
    return (Cell(op, kind, axes) for kind, op, axes in product(TYPES, OPS, AXES))


@lru_cache(1)
def period_of(kind: str) -> Reals:
    """Values that every type holds. Floats add up to 0, so that halves do not overflow."""
    generator = np.random.default_rng(1)
    if "f" not in kind:
        return generator.integers(0, 128, PERIOD).astype(np.float64)
    half = generator.integers(-127, 128, PERIOD // 2) / 128
    return generator.permutation(np.concatenate([half, -half, [0]]))


def reference(cell: Cell, shape: tuple[int, int], output: int) -> float:
    values = period_of(cell.type)
    length = shape[cell.axis]
    steps = np.arange(min(length, PERIOD))
    run = values[(output * length + steps if cell.axis else output + steps * shape[1]) % PERIOD]
    counts = (length - steps - 1) // PERIOD + 1
    if cell.op == Op.SUM:
        return float(run @ counts)
    if cell.op == Op.VAR:
        return float(np.average((run - np.average(run, weights=counts)) ** 2, weights=counts))
    return float(run.max() if cell.op == Op.MAX else run.argmax())


class ReduceGrid:
    def __init__(self, machine: Machine, device: str, library: Library, with_peers: bool) -> None:
        if device == "cuda":
            from . import cuda_grid as own
        else:
            from . import cpu_grid as own  # type: ignore[no-redef]
        machine.threads = 1
        self.machine, self.device, self.library = machine, device, library
        self.repeated, self.as_reals = own.repeated, own.as_reals
        self.peers: PeerMaker = own.peers if with_peers else lambda *_: {}
        self.values = lru_cache(1)(self._values)
        self.limit = lru_cache(1)(self._limit)

    def _values(self, kind: str) -> Array:
        size = int(kind.lstrip("bfiu")) // 8
        return self.repeated(period_of(kind), TYPES[kind], BYTES[self.device] // size)

    def _limit(self, written: int) -> Callable[[], Array]:
        read = BYTES[self.device]
        if written <= MOSTLY_READS * read:
            return self.machine.read(read + written)
        return self.machine.copy((read + written) // 2)

    def run(self, cell: Cell) -> tuple[Result, str]:
        """With every contender's time, as text."""
        machine = self.machine
        flat = self.values(cell.type)
        array = flat.reshape(-1, AXES[cell.axes][0] or len(flat))
        count = array.shape[1 - cell.axis]
        out = self.repeated(np.ones(1), TYPES[cell.output_type], count)
        places = sorted({(count - 1) * index // (CHECKED - 1) for index in range(CHECKED)})
        expected = np.array([reference(cell, tuple(array.shape), place) for place in places])

        def is_right(result: Array, of_peer: bool) -> bool:
            found = np.array([self.as_reals(result.reshape(-1)[at : at + 1])[0] for at in places])
            allowed = cell.tolerance(of_peer) * max(np.abs(expected).max(), 1)
            return bool(np.abs(found - expected).max() <= allowed)

        halation = self.library.bind(
            "reduce",
            reduce_arguments(array, out, cell.op, [cell.axis]),
            1,
            lambda size: machine.place(np.zeros(size + 1, np.uint8)),
            out,
        )
        if not is_right(halation(), of_peer=False):
            raise WrongResultError("Halation differs from the reference")
        peers, notes = self.peers(cell, array), []
        for name in [name for name, peer in peers.items() if not is_right(peer(), of_peer=True)]:
            notes.append(f"{name} is wrong, and no peer")
            del peers[name]

        contenders = {"Halation": halation, **peers, "limit": self.limit(out.nbytes)}
        samples = {name: machine.time(call, 1, 1) for name, call in contenders.items()}
        best = min((samples[name][0] for name in peers), default=np.inf)
        # One sample is enough of a peer that is far behind.
        slow = HOPELESS * min(best, 4 * samples["Halation"][0])
        for _, name in product(range(ROUNDS), contenders):
            if name not in peers or samples[name][0] <= slow:
                samples[name] += machine.time(contenders[name], 1, 3)
        times = {name: median(all_times) for name, all_times in samples.items()}
        peer = min(peers, key=times.__getitem__, default=None)
        peer_ms = times[peer] if peer else None
        result = Result(
            cell.name,
            self.device,
            machine.hardware,
            times["Halation"],
            peer,
            peer_ms,
            times["limit"],
        )
        return result, ", ".join([*(f"{name} {ms:.3g}" for name, ms in times.items()), *notes])
