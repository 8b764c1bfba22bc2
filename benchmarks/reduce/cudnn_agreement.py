"""Checks the reductions against cudnnReduceTensor on a GPU, and shows where the two differ."""

import argparse
import sys
from collections.abc import Iterator
from itertools import product
from math import inf, nan
from pathlib import Path

import torch

from .. import library
from ..cuda import Cuda
from ..library import Array, Library, Op
from .cuda import CUDNN_OPS, cudnn_reduce

SHAPES = ((2, 3, 17, 19), (3, 64, 9, 8))
AXES = ((1,), (0, 2, 3), (2, 3), (0,), (1, 3), (0, 1, 2, 3))
EXTREMES = (Op.MIN, Op.MAX, Op.ABSMAX)
PRODUCTS = (Op.PROD, Op.PROD_NONZERO)
# cuDNN adds and multiplies in f32. Relative to the result, or to 1.
TOLERANCE = 1e-4

# What docs/reference/reduce.md says of the differences rests on these:
# an op, a run, and whether NaN spreads.
EDGES = (
    (Op.MAX, [1, nan, 2], True),
    (Op.MAX, [nan, 1, 2], True),
    (Op.MAX, [1, nan, 2], False),
    (Op.MAX, [nan, nan], False),
    (Op.SUM, [1, nan, 2], False),
    (Op.MAX, [-inf, -inf], True),
    (Op.MAX, [1, 5, 5, 1], True),
    (Op.MAX, [0] * 5000, True),
    (Op.PROD_NONZERO, [0, 0], True),
    (Op.MEAN, [3e38, 3e38], True),
    (Op.NORM2, [3e30, 4e30], True),
    (Op.NORM2, [3e-30, 4e-30], True),
    (Op.PROD, [1e30, 1e-30] * 8, True),
)


def allocate(size: int) -> Array:
    return torch.empty(size + 1, dtype=torch.uint8, device="cuda")


class Pair:
    def __init__(self, path: Path) -> None:
        self._ours = Library(path)
        self._native = Cuda().native

    def run(
        self,
        op: Op,
        tensor: Array,
        earlier: Array,
        factors: tuple[float, float] = (1, 0),
        propagate_nan: bool = True,
    ) -> list[tuple[Array, Array | None]]:
        """Halation's values and indices, and then cuDNN's."""
        ours, theirs = earlier.clone(), earlier.clone()
        our_indices, their_indices = (
            torch.full(earlier.shape, -1, dtype=torch.int32, device="cuda")
            if op in EXTREMES
            else None
            for _ in range(2)
        )
        arguments = library.reduce_arguments(
            tensor, ours, op, [], factors=factors, skip_nan=not propagate_nan, indices=our_indices
        )
        self._ours.bind("reduce", arguments, 1, allocate, ours)()
        cudnn_reduce(
            self._native,
            op,
            tensor,
            theirs,
            indices=their_indices,
            factors=factors,
            propagate_nan=propagate_nan,
        )()
        return [(ours, our_indices), (theirs, their_indices)]


def random_tensor(op: Op, shape: tuple[int, ...]) -> Array:
    values = torch.randn(shape, device="cuda")
    if op not in PRODUCTS:
        return values
    factors = values.sign() * (torch.randn_like(values) / 50).exp()
    return factors * (torch.rand_like(values) > 0.002)


def disagreements(pair: Pair) -> Iterator[str | None]:
    """For each case, what differs or nothing."""
    torch.manual_seed(1)
    layouts = {"NCHW": torch.contiguous_format, "NHWC": torch.channels_last}
    for op, layout, shape, axes, factors in product(
        CUDNN_OPS, layouts, SHAPES, AXES, ((1, 0), (2, 0.5))
    ):
        tensor = random_tensor(op, shape).contiguous(memory_format=layouts[layout])
        result = [1 if axis in axes else extent for axis, extent in enumerate(shape)]
        earlier = torch.randn(result, device="cuda")
        (ours, our_indices), (theirs, their_indices) = pair.run(op, tensor, earlier, factors)
        case = f"{op.name} of {layout} {shape} over {axes}, alpha and beta {factors}"
        if not torch.allclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE):
            yield f"{case}: values are up to {(ours - theirs).abs().max()} apart"
        elif our_indices is not None and not torch.equal(our_indices, their_indices):
            yield f"{case}: the indices differ"
        else:
            yield None


def show_edges(pair: Pair) -> None:
    for op, run, propagate_nan in EDGES:
        tensor = torch.tensor(run, dtype=torch.float32, device="cuda").reshape(1, -1, 1, 1)
        ours, theirs = (
            f"{values.item():g}" + ("" if indices is None else f" at {indices.item()}")
            for values, indices in pair.run(op, tensor, tensor[:, :1] * 0, (1, 0), propagate_nan)
        )
        shown = f"{run[:4]} of {len(run)}" + ("" if propagate_nan else ", NaN not propagated")
        print(f"{op.name} {shown}: Halation {ours}, cuDNN {theirs}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True)
    pair = Pair(parser.parse_args().library)
    outcomes = list(disagreements(pair))
    wrong = [outcome for outcome in outcomes if outcome]
    print(*wrong, f"{len(outcomes) - len(wrong)} of {len(outcomes)} cases agree", sep="\n")
    show_edges(pair)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
