"""Checks and times a cell of grid.filter.

A call takes from microseconds to many seconds here, so the slow ones get fewer samples, and peers
first race on an eighth of the image.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import prod
from statistics import median

import numpy as np

from ..library import Array, Library, Reals
from ..machine import Contender, Machine, Peers
from ..measure import HOPELESS
from ..result import Result, WrongResultError
from .cells import GROWTH, Cell, random_image

ROUNDS = 3
# In ms: a call that takes longer than the first is sampled once a round, and than the second, once.
SLOW, VERY_SLOW = 50, 500
PATCH = 24

Patch = tuple[tuple[slice, ...], Reals]
PeerMaker = Callable[[Cell, Array, Array], Peers]


def peer_maker(device: str) -> PeerMaker:
    if device == "cuda":
        from . import cuda_grid

        return cuda_grid.peers
    from . import cpu_grid

    return cpu_grid.peers


def patches(cell: Cell, image: Array) -> Iterator[Patch]:
    """The reference in two opposite corners, and in the middle."""
    halo = cell.side // 2
    for place in (0, 0.5, 1):
        starts = [int(place * (extent - PATCH)) for extent in image.shape[: cell.axes]]
        around = tuple(slice(max(start - halo, 0), start + PATCH + halo) for start in starts)
        within = tuple(slice(min(start, halo), min(start, halo) + PATCH) for start in starts)
        where = tuple(slice(start, start + PATCH) for start in starts)
        yield where, cell.reference(image[around])[within]


class FilterGrid:
    def __init__(self, machine: Machine, device: str, library: Library, with_peers: bool) -> None:
        machine.threads = 1
        self.machine, self.device, self.library = machine, device, library
        self.peers = peer_maker(device) if with_peers else lambda *_: {}
        self.image = lru_cache(1)(self._image)
        self.outputs = lru_cache(2)(self._outputs)

    def _image(self, kind: str, shape: tuple[int, ...]) -> tuple[Array, Array]:
        image = random_image(kind, shape)
        return image, self.machine.place(image)

    def _outputs(self, kind: str, shape: tuple[int, ...]) -> list[Array]:
        """Halation's, and the one that the peers share."""
        return [self.machine.place(np.zeros(shape, kind)) for _ in range(2)]

    def once(self, contender: Contender) -> float:
        return self.machine.time(contender, 1, samples=1)[0]

    def error(self, out: Array, expected: list[Patch]) -> float:
        return float(
            np.max([np.abs(self.machine.fetch(out[at]) - part).max() for at, part in expected])
        )

    def race(self, cell: Cell, image: Array, out: Array) -> dict[str, float]:
        """Each one's time on an eighth, the fastest first."""
        rows = len(image) // 8
        times = {}
        for name, peer in self.peers(cell, image[:rows], out[:rows]).items():
            times[name] = min(self.once(peer), self.once(peer))
        return dict(sorted(times.items(), key=lambda entry: entry[1]))

    def medians(self, contenders: Peers, first: dict[str, float]) -> dict[str, float]:
        samples: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(ROUNDS):
            for name, contender in contenders.items():
                # A first call may have compiled, so none but a second shows that it is slow.
                if not samples[name] or samples[name][0] < VERY_SLOW:
                    known = min([first[name], *samples[name]])
                    samples[name] += self.machine.time(contender, 1, 1 if known > SLOW else 5)
        return {name: median(times) for name, times in samples.items()}

    def run(self, cell: Cell) -> tuple[Result, str]:
        """With every contender's time, as text."""
        machine, shape = self.machine, cell.shape(self.device)
        host, image = self.image(cell.type, shape)
        ours, theirs = self.outputs(cell.output_type, shape)
        ours[...] = 0
        halation = self.library.bind(
            *cell.call(image, ours),
            1,
            lambda size: machine.place(np.zeros(size + 1, np.uint8)),
            ours,
        )
        contenders, first = {"Halation": halation}, {"Halation": self.once(halation)}
        expected = list(patches(cell, host))
        if not (error := self.error(ours, expected)) <= cell.tolerance(of_peer=False):
            raise WrongResultError(f"Halation is {error} from the reference")

        notes, best = [], np.inf
        race, whole = self.race(cell, image, theirs), self.peers(cell, image, theirs)
        for name, ms in race.items():
            if name not in whole or ms > HOPELESS * best:
                continue
            theirs[...] = 0
            first[name] = self.once(whole[name])
            allowed = cell.tolerance(of_peer=True)
            if not (error := self.error(theirs, expected)) <= allowed:
                notes.append(f"{name} is {error:.3g} off, and no peer")
            elif not (apart := machine.difference(ours, theirs)) <= 2 * allowed:
                raise WrongResultError(f"Halation is {apart} from {name}")
            else:
                contenders[name], best = whole[name], min(best, ms)

        peers = list(contenders)[1:]
        moved = host.nbytes + prod(shape) * np.dtype(cell.output_type).itemsize
        contenders["copy"], first["copy"] = machine.copy(moved // 2), 0
        times = self.medians(contenders, first)
        peer = min(peers, key=times.__getitem__, default=None)
        peer_ms = times[peer] if peer else None
        result = Result(
            cell.name,
            self.device,
            machine.hardware,
            times["Halation"],
            peer,
            peer_ms,
            times["copy"],
        )
        return result, ", ".join([*(f"{name} {ms:.3g}" for name, ms in times.items()), *notes])


def growth(results: list[Result]) -> Iterator[str]:
    times = {result.name: result.ms for result in results}
    for op, small, large, most in GROWTH:
        for kind in ("u8", "u16", "f32", "f64"):
            first, second = (
                times.get(Cell(op, size, kind, "grey").name) for size in (small, large)
            )
            if first and second:
                verdict = "meets" if second <= most * first else "MISSES"
                yield f"{op} {large}, {kind}: {second / first:.1f}x {small}, {verdict} {most}"
