"""The cells of grid.filter: everyday filters in each type and shape, with the edge border."""

from collections.abc import Iterator
from ctypes import byref, c_double, pointer, sizeof
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..library import Array, FilterSpec, Reals, stencil_options, view
from ..workload import uniform
from .rows import Filter

TYPES = {
    "u8": "uint8",
    "u16": "uint16",
    "i16": "int16",
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
}
SIZES = {
    "gaussian": (1, 3, 10, 40),
    "box": (3, 15, 101),
    "erode": (3, 15, 101),
    "erode_disk": (3, 20),
    "median": (3, 5, 9, 21),
    "sobel_x": (3,),
    "dense": (3, 7, 15, 41),
}
# By device: an image's side, and a volume's shape.
SHAPES = {"cpu": (2048, (128, 256, 256)), "cuda": (8192, (512, 512, 512))}
# A filter, two of its sizes, and how many times the first one's time the second may take.
GROWTH = (("box", 15, 101, 2), ("erode", 15, 101, 2), ("gaussian", 3, 40, 4), ("median", 9, 21, 3))


@dataclass(frozen=True)
class Cell:
    op: str
    size: int  # or sigma, or radius
    type: str
    form: str

    @property
    def name(self) -> str:
        size = "" if self.op == "sobel_x" else self.size
        return f"grid.filter.{self.op}{size}.{self.type}.{self.form}"

    @property
    def axes(self) -> int:
        return {"line": 1, "volume": 3}.get(self.form, 2)

    @property
    def channels(self) -> int:
        return {"rgb": 3, "rgba": 4}.get(self.form, 1)

    @property
    def side(self) -> int:
        sides = {"gaussian": 8 * self.size + 1, "erode_disk": 2 * self.size + 1}
        return sides.get(self.op, self.size)

    @property
    def is_rank(self) -> bool:
        return self.op in ("erode", "erode_disk", "median")

    @property
    def output_type(self) -> str:
        widened = {"u8": "i16", "u16": "f32", "i16": "f32"} if self.op == "sobel_x" else {}
        return TYPES[widened.get(self.type, self.type)]

    def shape(self, device: str) -> tuple[int, ...]:
        side, volume = SHAPES[device]
        others = {"small": (256, 256), "volume": volume, "line": (4 << 20,), "grey": (side, side)}
        return others.get(self.form, (side, side, self.channels))

    def line(self) -> Reals:
        """A blur's weights along one axis."""
        offsets = np.arange(self.side) - self.side // 2
        line = np.exp(-0.5 * (offsets / self.size) ** 2 * (self.op == "gaussian"))
        return np.asarray(line / line.sum())

    def weights(self) -> Array:
        """Of a square, in f32. The dense ones have both signs, and add up to about 1."""
        if self.op == "erode_disk":
            squares = (np.arange(self.side) - self.size) ** 2
            return (np.add.outer(squares, squares) <= self.size**2).astype(np.float32)
        if self.op == "sobel_x":
            return np.outer([1, 2, 1], [-1, 0, 1]).astype(np.float32)
        return (uniform(7, self.size, self.size) - np.float32(0.25)) * np.float32(4 / self.size**2)

    def call(self, image: Array, out: Array) -> tuple[str, list[object]]:
        """Halation's function, and its arguments."""
        options = byref(stencil_options(self.axes))
        if self.op in ("dense", "erode_disk"):
            weights = self.weights()
            given = view(weights)
            given.kept_alive = weights
            ends = byref(view(image)), byref(view(out))
            if self.op == "dense":
                return "stencil", [ends[0], byref(given), ends[1], options]
            spec = FilterSpec(sizeof(FilterSpec), Filter.ERODE, footprint=pointer(given))
            return "filter_by", [ends[0], byref(spec), ends[1], options]
        kind = [int(Filter[self.op.upper()]), c_double(self.size)]
        return "filter", [byref(view(image)), *kind, byref(view(out)), options]

    def by_ndimage(self, module: Array, image: Array, out: Array, weights: Array) -> None:
        """With scipy.ndimage, or CuPy's. `weights` is on the image's device."""
        sizes = (self.size,) * self.axes
        untouched = image.ndim - self.axes
        weights = weights.reshape(weights.shape + (1,) * untouched)
        if self.op == "erode_disk":
            module.minimum_filter(image, footprint=weights > 0, output=out, mode="nearest")
            return
        function, argument = {
            "gaussian": (module.gaussian_filter, sizes + (0,) * untouched),
            "box": (module.uniform_filter, sizes + (1,) * untouched),
            "erode": (module.minimum_filter, sizes + (1,) * untouched),
            "median": (module.median_filter, sizes + (1,) * untouched),
        }.get(self.op, (module.correlate, weights))
        function(image, argument, output=out, mode="nearest")

    def reference(self, image: Array) -> Reals:
        """SciPy's result in f64, clipped to the output's range and not rounded."""
        exact = np.zeros(image.shape)
        self.by_ndimage(ndimage, image.astype(np.float64), exact, self.weights())
        if np.dtype(self.output_type).kind == "f":
            return exact
        limits = np.iinfo(self.output_type)
        return np.asarray(exact.clip(limits.min, limits.max))

    def tolerance(self, of_peer: bool) -> float:
        """Peers round after each axis, some in fixed point, and some of their f64 is f32 inside."""
        if self.is_rank:
            return 0
        if self.type.startswith("f"):
            ours = {"f16": 2e-3, "f32": 1e-5, "f64": 1e-12}[self.type]
            return max(2 * ours, 1e-4) if of_peer else ours
        if self.op == "sobel_x":
            return 0
        return (3 if self.type == "u8" else 8) if of_peer else 1


def random_image(kind: str, shape: tuple[int, ...]) -> Array:
    random = np.random.default_rng(1)
    if kind.startswith("f"):
        return random.random(shape, np.float64 if kind == "f64" else np.float32).astype(TYPES[kind])
    limits = np.iinfo(TYPES[kind])
    return random.integers(limits.min, limits.max, shape, TYPES[kind], endpoint=True)


def cells() -> Iterator[Cell]:
    """Those that share an image follow each other."""
    main = ("u8", "u16", "f32", "f64")
    images = [(kind, "grey", None) for kind in main]
    others = [
        *((kind, form, 2) for form in ("rgb", "rgba") for kind in ("u8", "f32")),
        *((kind, "grey", 2) for kind in ("i16", "f16")),
        *((kind, "small", 2) for kind in main),
    ]
    for kind, form, count in (*images, *others):
        for op, sizes in SIZES.items():
            yield from (Cell(op, size, kind, form) for size in sizes[:count])
    for kind in ("u16", "f32"):
        for op, size in (("gaussian", 2), ("median", 3), ("erode", 5)):
            yield Cell(op, size, kind, "volume")
    yield from (Cell("median", 101, "f64", "line"), Cell("gaussian", 50, "f64", "line"))
