"""What a row of the benchmark is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from .library import Array, Library, Reals
from .result import Targets


@dataclass(frozen=True)
class Sizes:
    image_side: int
    grey_bytes_side: int
    volume_depth: int
    matrix_side: int
    half_matrix_side: int
    long_side: int  # of a tall or wide matrix
    product_side: int
    products: int  # in a batch of small ones
    events: int
    batch_bytes: int
    frame_rows: int
    frame_columns: int
    short_rows: int
    feature_batch: int
    cube_side: int
    lattice_side: int
    on_gpu: bool = False
    feature_side: int = 56
    plane_side: int = 256
    area_side: int = 1024
    volume_side: int = 512
    small_side: int = 64

    def odd(self) -> "Sizes":
        return replace(self, **{k: v + 1 for k, v in vars(self).items() if k != "on_gpu"})


@dataclass(frozen=True)
class Workload:
    inputs: list[Array]
    output_shape: tuple[int, ...]
    output_type: str
    # The scalar reference's result for bands of the first axis, by where each starts.
    expected: dict[int, Reals]
    tolerance: float  # absolute
    function: str
    arguments: Callable[[list[Array], Array], list[object]]
    # What a peer may differ by besides, where it rounds otherwise.
    peer_rounding: float = 0
    # The share of a peer's elements that may differ by more, where a rounding decides a test.
    odd_share: float = 0
    # What a peer may differ by on average, where it has other conventions.
    peer_mean: float = 0
    output_on_host: bool = False
    # More than one where a call is too short to time alone.
    calls_a_sample: int = 1
    # The fewest that the work takes, where that may be longer than its bytes.
    multiply_adds: int = 0
    # Of a pipeline that is compiled when it is first called.
    text: str = ""
    # The same work by another of Halation's functions, where that is the peer.
    built_in: "Workload | None" = None

    @property
    def bytes_read(self) -> int:
        return int(sum(array.nbytes for array in self.inputs))

    @property
    def bytes_written(self) -> int:
        return prod(self.output_shape) * np.dtype(self.output_type).itemsize


Maker = Callable[[Sizes, Library], Workload]


@dataclass(frozen=True)
class Row:
    name: str
    # Or several by name, without peers, of which the farthest from its limit counts.
    make: Maker | Mapping[str, Maker]
    targets: dict[str, Targets]  # by device
    # Timed in few rounds, at its own sizes alone, and on one CPU thread.
    is_brief: bool = False
    # Timed in few rounds, since one call takes long.
    is_long: bool = False


def uniform(seed: int, *shape: int) -> Array:
    return np.random.default_rng(seed).random(shape, np.float32)
