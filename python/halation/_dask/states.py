"""What a chunk keeps of a reduction, so that the merged states give the whole array's result.

A state's arrays keep the reduced axes, with extent 1. NumPy's functions pass CuPy's arrays on.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _types
from .._arrays import Array
from .._libraries import library_of
from .._reduce import EXTREMES, Reduction
from .chunks import Place

State = tuple[Any, ...]
_HALF = 32
_LOW_BITS = (1 << _HALF) - 1


def _magnitudes(block: Array) -> Array:
    """As uint64, which holds that of the least int64."""
    return np.abs(block.astype(np.int64)).view(np.uint64) if block.dtype.kind == "i" else block


@dataclass(frozen=True)
class Merger(ABC):
    reduction: Reduction

    @abstractmethod
    def start(self, block: Array, places: Mapping[int, Place]) -> State: ...

    def merge(self, first: State, second: State) -> State:
        return tuple(a + b for a, b in zip(first, second, strict=True))

    def finish(self, state: State) -> Array:
        return state[0]

    def over(self, block: Array, op: str, dtype: str) -> Array:
        own = self.reduction._replace(op=op, keepdims=True, result_type=dtype, ddof=0)
        return own.run(library_of(block), block)

    def between(self, first: Array, second: Array, op: str, skips_nan: bool = False) -> Array:
        library = library_of(first)
        pair = Reduction(op, (0,), False, library.type_of(first), skips_nan, 0)
        return pair.run(library, np.stack([first, second]))

    def number(self, block: Array) -> Array:
        if self.reduction.skips_nan:
            return self.over(block == block, "sum", "int64")
        return math.prod(block.shape[axis] for axis in self.reduction.axes)


class Extreme(Merger):
    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        op, source = self.reduction.op, library_of(block).type_of(block)
        is_widened = op == "absmax" and source in _types.INTEGERS
        return (self.over(block, op, "uint64" if is_widened else source),)

    def merge(self, first: State, second: State) -> State:
        return (self.between(first[0], second[0], self.reduction.op, self.reduction.skips_nan),)


class Composed(Merger):
    """The same op again, in f64."""

    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        return (self.over(block, self.reduction.op, "float64"),)

    def merge(self, first: State, second: State) -> State:
        return (self.between(first[0], second[0], self.reduction.op.removesuffix("_nonzero")),)


class FloatSum(Merger):
    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        if self.reduction.op == "mean":
            return self.over(block, "sum", "float64"), self.number(block)
        return self.over(block, self.reduction.op, "float64"), 0

    def finish(self, state: State) -> Array:
        return state[0] / state[1] if self.reduction.op == "mean" else state[0]


class IntegerSum(Merger):
    """In two halves, since one chunk's sum may pass 64 bits where the whole does not."""

    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        op = "norm1" if self.reduction.op == "norm1" else "sum"
        number = math.prod(block.shape[axis] for axis in self.reduction.axes)
        if block.itemsize < 8:
            total = self.over(block, op, "int64")
            return total >> _HALF, total & _LOW_BITS, number
        block = _magnitudes(block) if op == "norm1" else block
        high, low = (
            self.over(block >> _HALF, "sum", "int64"),
            self.over(block & _LOW_BITS, "sum", "int64"),
        )
        return high + (low >> _HALF), low & _LOW_BITS, number

    def finish(self, state: State) -> Array:
        high, low = state[0] + (state[1] >> _HALF), state[1] & _LOW_BITS
        target = self.reduction.result_type
        if self.reduction.op == "mean" or target not in _types.INTEGERS:
            return (high * float(1 << _HALF) + low) / (
                state[2] if self.reduction.op == "mean" else 1
            )
        wide = np.iinfo("uint64" if target == "uint64" else "int64")
        exact = (high << _HALF | low).view(wide.dtype)
        least, most = wide.dtype.type(wide.min), wide.dtype.type(wide.max)
        return np.where(
            high < wide.min >> _HALF, least, np.where(high > wide.max >> _HALF, most, exact)
        )


class IntegerProduct(Merger):
    """A sign and a magnitude, each of which is still right once it has saturated."""

    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        op = self.reduction.op
        return self.over(block, op, "int8"), self.over(_magnitudes(block), op, "uint64")

    def merge(self, first: State, second: State) -> State:
        return tuple(self.between(a, b, "prod") for a, b in zip(first, second, strict=True))

    def finish(self, state: State) -> Array:
        sign, magnitude = state
        if self.reduction.result_type == "uint64":
            return np.where(sign < 0, np.uint64(0), magnitude)
        negative = -np.minimum(magnitude, np.uint64(1 << 63)).view(np.int64)
        return np.where(
            sign < 0, negative, np.minimum(magnitude, np.uint64((1 << 63) - 1)).view(np.int64)
        )


class Position(Merger):
    """The extreme, and its index in the whole."""

    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        op = self.reduction.op
        within = self.over(block, op, "int64")
        index, stride = 0, 1
        for axis in reversed(self.reduction.axes):
            extent = block.shape[axis]
            place = places.get(axis, Place(0, extent, 0, extent))
            index = index + (within % extent + place.offset) * stride
            within, stride = within // extent, stride * place.extent
        return self.over(block, op.removeprefix("arg"), library_of(block).type_of(block)), index

    def merge(self, first: State, second: State) -> State:
        best = self.between(
            first[0], second[0], self.reduction.op.removeprefix("arg"), self.reduction.skips_nan
        )
        indices = (
            np.where(
                (value == best) | ((value != value) & (best != best)), index, np.iinfo(np.int64).max
            )
            for value, index in (first, second)
        )
        return best, np.minimum(*indices)

    def finish(self, state: State) -> Array:
        return state[1]


class Variance(Merger):
    """A count, a mean in two parts, and the sum of squared deviations, merged as Chan et al. do."""

    def start(self, block: Array, places: Mapping[int, Place]) -> State:
        pivot = self.over(block, "mean", "float64")
        number = np.zeros_like(pivot) + self.number(block)
        rest = np.zeros_like(pivot)
        # An f64 does not hold the mean of such values closely enough.
        if block.itemsize == 8 or (block.itemsize == 4 and block.dtype.kind != "f"):
            rest = self.over(block - pivot, "mean", "float64")
        parts = pivot, rest, self.over(block, "var", "float64") * number
        return number, *(np.where(number > 0, part, 0) for part in parts)

    def merge(self, first: State, second: State) -> State:
        (n1, pivot1, rest1, squares1), (n2, pivot2, rest2, squares2) = first, second
        share = n2 / np.maximum(n1 + n2, 1)
        apart = np.where(n1 * n2 > 0, (pivot2 - pivot1) + (rest2 - rest1), 0)
        mean = np.where(n1 > 0, pivot1, pivot2), np.where(n1 > 0, rest1 + apart * share, rest2)
        return n1 + n2, *mean, squares1 + squares2 + apart * apart * n1 * share

    def finish(self, state: State) -> Array:
        divisor = state[0] - self.reduction.ddof
        variance = np.where((divisor > 0) & (state[0] > 0), state[3] / divisor, np.nan)
        return np.sqrt(variance) if self.reduction.op == "std" else variance


def merger_for(reduction: Reduction, source: str) -> Merger:
    op = reduction.op
    if op in EXTREMES:
        return Extreme(reduction)
    if op in ("sum", "mean", "norm1"):
        return IntegerSum(reduction) if source in _types.INTEGERS else FloatSum(reduction)
    if op.startswith("prod") and _types.INTEGERS.issuperset([source, reduction.result_type]):
        return IntegerProduct(reduction)
    if op.startswith("arg"):
        return Position(reduction)
    return Variance(reduction) if op in ("var", "std") else Composed(reduction)
