"""Times every cell of a grid beside its fastest peer: the CPU on one thread."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from statistics import geometric_mean

from .library import Library, RefusedError
from .machine import Machine
from .reduce import grid as reductions
from .result import Result, WrongResultError
from .stencil import grid as filters
from .stencil.cells import cells as filter_cells

NAME_WIDTH = 36
ENOUGH_SHARE = 0.85
MEAN_TARGETS: dict[str, dict[str, float]] = {
    "filter": {"cpu": 1.5, "cuda": 5},
    "reduce": {"cpu": 2, "cuda": 2},
}

# A cell's name, and what gives its result and every contender's time as text.
Timed = tuple[str, Callable[[], tuple[Result, str]]]


def is_level(result: Result) -> bool:
    return result.ratio >= 1 or result.share >= ENOUGH_SHARE


def summary(results: list[Result], refused: int, target: float) -> Iterator[str]:
    if compared := [result for result in results if result.peer]:
        mean = geometric_mean(result.ratio for result in compared)
        behind = sum(not is_level(result) for result in compared)
        yield (
            f"{len(compared)} cells have a peer: {behind} are behind it, and the geometric mean is "
            f"{mean:.2f}, for a target of {target}. {refused} are refused."
        )
    yield from filters.growth(results)


def run_cells(cells: Iterable[Timed], target: float) -> list[Result | None]:
    """Nothing for a cell whose result was wrong."""
    results: list[Result | None] = []
    refused = 0
    for name, run in cells:
        try:
            result, times = run()
        except RefusedError as refusal:
            refused += 1
            outcome = f"REFUSED: {refusal}"
        except WrongResultError as fault:
            results.append(None)
            outcome = f"FAILED: {fault}"
        else:
            results.append(result)
            ratio = f"{result.ratio:.2f}x{'' if is_level(result) else ' BEHIND'}, "
            outcome = f"{ratio if result.peer else ''}{result.share:.2f} of the limit; {times}"
        print(f"{name:{NAME_WIDTH}}{outcome}", flush=True)
    print(*summary(list(filter(None, results)), refused, target), sep="\n")
    return results


def run_grids(
    machine: Machine, device: str, library: Library, with_peers: bool, prefix: str
) -> list[Result | None]:
    results = []
    if windows := [cell for cell in filter_cells() if cell.name.startswith(prefix)]:
        run_window = filters.FilterGrid(machine, device, library, with_peers).run
        timed = ((cell.name, partial(run_window, cell)) for cell in windows)
        results += run_cells(timed, MEAN_TARGETS["filter"][device])
    if sums := [cell for cell in reductions.cells() if cell.name.startswith(prefix)]:
        run_sum = reductions.ReduceGrid(machine, device, library, with_peers).run
        timed = ((cell.name, partial(run_sum, cell)) for cell in sums)
        results += run_cells(timed, MEAN_TARGETS["reduce"][device])
    return results
