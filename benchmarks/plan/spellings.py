"""Other spellings, types and sizes of what each rewrite looks for. Each is checked by its peers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..library import Array, Library
from ..workload import Row, Sizes, Workload
from .formula import formula
from .rows import disk

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Spelling:
    text: str
    type: str
    # Of the first input and the output, from a frame's rows and columns.
    shape: Callable[[int, int], Shape]
    # Given NumPy and SciPy's ndimage, or CuPy's, and then the inputs.
    by_arrays: Callable[..., Array]
    # Given OpenCV, the output and the inputs.
    by_opencv: Callable[..., Array] | None = None
    tolerance: float = 0
    output_type: str = ""
    output_shape: Callable[[Shape], Shape] = tuple
    # The shapes of further inputs. None is the first's.
    others: list[Shape | None] = field(default_factory=list)

    def workload(self, sizes: Sizes, _build: Library) -> Workload:
        shape = self.shape(sizes.frame_rows, sizes.frame_columns)
        random = np.random.default_rng(1)

        def noise(own: Shape) -> Array:
            if np.dtype(self.type).kind == "f":
                return random.random(own, np.float32).astype(self.type)
            return random.integers(0, min(np.iinfo(self.type).max + 1, 4096), own, self.type)

        inputs = [noise(own or shape) for own in (shape, *self.others)]
        model = np.empty(self.output_shape(shape), self.output_type or self.type)
        return formula(self.text, inputs, model, {}, 0, self.tolerance)


def frame(*channels: int) -> Callable[[int, int], Shape]:
    return lambda rows, columns: (rows, columns, *channels)


def stack(*each: int) -> Callable[[int, int], Shape]:
    """As many elements as a frame."""
    return lambda rows, columns: (rows * columns // int(np.prod(each)), *each)


def rounded(xp: Any, values: Array, like: Array) -> Array:
    return xp.rint(values).astype(like.dtype)


def matched(xp: Any, nd: Any, left: Array, right: Array, count: int, cost: Any) -> Array:
    """Blocks of 5 by 5, of images that are continued by their edges."""
    wide, other = (xp.pad(a.astype("f8"), ((0, 0), (count + 2, 2)), "edge") for a in (left, right))
    sums = (
        nd.correlate1d(
            nd.correlate1d(cost(wide - xp.roll(other, d, 1)), xp.ones(5), 0, mode="nearest"),
            xp.ones(5),
        )[:, count + 2 : -2]
        for d in range(count)
    )
    return xp.stack(list(sums)).argmin(0).astype("u1")


def squared_match(xp: Any, nd: Any, left: Array, right: Array) -> Array:
    columns = xp.arange(left.shape[1])
    squares = ((left.astype("f8") - right[:, xp.maximum(columns - d, 0)]) ** 2 for d in range(24))
    along = (nd.correlate1d(square, xp.ones(7), mode="nearest") for square in squares)
    sums = [nd.correlate1d(each, xp.ones(7), 0, mode="nearest") for each in along]
    return xp.stack(sums).argmin(0).astype("u1")


def from_srgb(xp: Any, a: Array) -> Array:
    v = xp.arange(256, dtype="f4") / 255
    return xp.where(v <= 0.04045, v / 12.92, ((v + 0.055) / 1.055) ** 2.4)[a]


TILE_CURVES = """input a[y, x]: u8
param gain: i32 = 3
axis p = 6
axis q = 9
t[p, q, v = 256]: u8 = (gain * v + 31 * p + 17 * q) % 256
"""


def tile_curve(xp: Any, a: Array, down: int, across: int) -> Array:
    """What TILE_CURVES gives each pixel, in the tile of 500 by 500 that is so far from its own."""
    p, q, v = xp.ogrid[:6, :9, :256]
    table = ((3 * v + 31 * p + 17 * q) % 256).astype("u1")
    rows, columns = (xp.arange(extent) // 500 for extent in a.shape)
    return table[(rows + down).clip(0, 5)[:, None], (columns + across).clip(0, 8), a]


RING = (disk(6) & ~np.pad(disk(4), 2)).astype(np.float32)
DIAMOND = np.add.outer(abs(np.arange(-5, 6)), abs(np.arange(-5, 6))) <= 5
CONE = (DIAMOND * (11 - np.add.outer(np.arange(11), np.arange(11)) // 2)).astype(np.float32)
EDGE, MIRROR = 1, 4  # OpenCV's borders

SPELLINGS = {
    "gaussian_param_rgb8": Spelling(
        """input p[y, x, c]: u8
param s: f32 = 2
border reflect101
total = sum(j in -8..8, i in -8..8: exp(-(i * i + j * j) / (2 * s * s)))
output o[y, x, c]: u8 = sum(
    j in -8..8, i in -8..8: p[y + j, x + i, c] * exp(-(i * i + j * j) / (2 * s * s))) / total""",
        "uint8",
        frame(3),
        lambda xp, nd, p: rounded(xp, nd.gaussian_filter(p, (2, 2, 0), 0, "f4", "mirror"), p),
        lambda cv, out, p: cv.GaussianBlur(p, (17, 17), 2, out),
        tolerance=2,
    ),
    "gaussian_stage_u16": Spelling(
        """input a[y, x]: u16
axis j = 13
axis i = 13
border constant(0)
k[j, i] = exp(-0.5 * (pow((j - 6) / 1.5, 2) + pow((i - 6) / 1.5, 2)))
w[j, i] = k[j, i] / sum(j, i: k[j, i])
output o[y, x]: u16 = sum(j, i: w[j, i] * a[y + j - 6, x + i - 6])""",
        "uint16",
        frame(),
        lambda xp, nd, a: rounded(xp, nd.gaussian_filter(a, 1.5, 0, "f4", "constant"), a),
        lambda cv, out, a: cv.GaussianBlur(a, (13, 13), 1.5, out, borderType=0),
        tolerance=2,
    ),
    "mean_3d_f32": Spelling(
        """input a[z, y, x]: f32
output o[z, y, x] = mean(k in -3..3, j in -3..3, i in -3..3: a[z + k, y + j, x + i])""",
        "float32",
        stack(160, 160),
        lambda _, nd, a: nd.uniform_filter(a, 7, mode="nearest"),
        tolerance=1e-5,
    ),
    "mean_101_f32": Spelling(
        """input a[y, x]: f32
border reflect101
output o[y, x] = sum(i in -50..50, j in -15..15: a[y - j, x - i]) / (101 * 31)""",
        "float32",
        frame(),
        lambda _, nd, a: nd.uniform_filter(a, (31, 101), mode="mirror"),
        lambda cv, out, a: cv.blur(a, (101, 31), out),
        tolerance=1e-5,
    ),
    "dilate_21_rgb8": Spelling(
        """input p[y, x, c]: u8
output o[y, x, c]: u8 = max(j in 0..20, i in 0..20: p[y + j - 10, x + i - 10, c])""",
        "uint8",
        frame(3),
        lambda _, nd, p: nd.maximum_filter(p, (21, 21, 1), mode="nearest"),
        lambda cv, out, p: cv.dilate(p, np.ones((21, 21), "u1"), out),
    ),
    "line_max_f32": Spelling(
        """input a[t]: f32
output o[t] = max(i in -500..500: a[t + i])""",
        "float32",
        stack(),
        lambda _, nd, a: nd.maximum_filter1d(a, 1001, mode="nearest"),
    ),
    "disk_u16": Spelling(
        """input a[y, x]: u16
output o[y, x]: u16 =
    max(j in -7..7, i in -7..7: a[y + j, x + i] * (sqrt(i * i + j * j) <= 7))""",
        "uint16",
        frame(),
        lambda xp, nd, a: nd.maximum_filter(a, footprint=xp.asarray(disk(7)), mode="nearest"),
        lambda cv, out, a: cv.dilate(a, disk(7).astype("u1"), out, borderType=EDGE),
    ),
    "ring_f32": Spelling(
        """input a[y, x]: f32
output o[y, x] = sum(j in -6..6, i in -6..6:
    select(i * i + j * j > 16 and i * i + j * j <= 36, a[y + j, x + i], 0))""",
        "float32",
        frame(),
        lambda xp, nd, a: nd.correlate(a, xp.asarray(RING), mode="nearest"),
        lambda cv, out, a: cv.filter2D(a, -1, RING, out, borderType=EDGE),
        tolerance=1e-3,
    ),
    "diamond_u8": Spelling(
        """input a[y, x]: u8
output o[y, x]: f32 = sum(j in -5..5, i in -5..5:
    (abs(i) + abs(j) <= 5) * (11 - (i + j + 10) // 2) * a[y + j, x + i])""",
        "uint8",
        frame(),
        lambda xp, nd, a: nd.correlate(a, xp.asarray(CONE), "f4", "nearest"),
        lambda cv, out, a: cv.filter2D(a, cv.CV_32F, CONE, out, borderType=EDGE),
        tolerance=0.5,
        output_type="float32",
    ),
    "match_one_line_u16": Spelling(
        """input l[y, x]: u16
input r[y, x]: u16
output o[y, x]: u8 =
    argmin(d in 0..31: sum(j in -2..2, i in -2..2: abs(l[y + j, x + i] - r[y + j, x + i - d])))""",
        "uint16",
        frame(),
        lambda xp, nd, left, right: matched(xp, nd, left, right, 32, abs),
        output_type="uint8",
        others=[None],
    ),
    "match_volume_u8": Spelling(
        """input l[y, x]: u8
input r[y, x]: u8
axis d = 24
e[y, x, d] = l[y, x] - r[y, x - d]
s[y, x, d] = e[y, x, d] * e[y, x, d]
cost[y, x, d] = sum(j in -3..3, i in -3..3: s[y + j, x + i, d])
output o[y, x]: u8 = argmin(d: cost[y, x, d])""",
        "uint8",
        frame(),
        squared_match,
        others=[None],
    ),
    "srgb_to_f32": Spelling(
        """input p[y, x, c]: u8
v[y, x, c] = p[y, x, c] / 255
output o[y, x, c]: f32 =
    select(v[y, x, c] <= 0.04045, v[y, x, c] / 12.92, pow((v[y, x, c] + 0.055) / 1.055, 2.4))""",
        "uint8",
        frame(3),
        lambda xp, _, p: from_srgb(xp, p),
        lambda cv, out, p: cv.LUT(p, from_srgb(np, np.arange(256)), out),
        tolerance=1e-5,
        output_type="float32",
    ),
    "curve_u16": Spelling(
        """input a[y, x]: u16
param g: f64 = 0.6
output o[y, x]: u16 = 65535 * pow(a[y, x] / 65535, g)""",
        "uint16",
        frame(),
        lambda xp, _, a: rounded(xp, 65535 * (xp.arange(65536) / 65535) ** 0.6, a).take(a),
    ),
    "integral_f64": Spelling(
        """input a[y, x]: u16
output o[y, x]: f64 = cumsum(x: cumsum(y: f64(a[y, x])))""",
        "uint16",
        frame(),
        lambda _, __, a: a.cumsum(0, "f8").cumsum(1),
        lambda cv, _, a: cv.integral(a, sdepth=cv.CV_64F)[1:, 1:],
        output_type="float64",
    ),
    "line_sums_f32": Spelling(
        """input a[t]: f32
output o[t] = cumsum(t: a[t])""",
        "float32",
        stack(),
        lambda _, __, a: a.cumsum(dtype="f8").astype("f4"),
        tolerance=4,
    ),
    "turn_u8": Spelling(
        """input a[y, x]: u8
output o[x, y]: u8 = a[extent(y) - 1 - y, x]""",
        "uint8",
        frame(),
        lambda xp, _, a: xp.ascontiguousarray(xp.rot90(a, -1)),
        lambda cv, out, a: cv.rotate(a, cv.ROTATE_90_CLOCKWISE, out),
        output_shape=lambda shape: shape[::-1],
    ),
    "turn_rgb8": Spelling(
        """input p[y, x, c]: u8
output o[x, y, c]: u8 = p[y, extent(x) - 1 - x, c]""",
        "uint8",
        frame(3),
        lambda xp, _, p: xp.ascontiguousarray(xp.rot90(p)),
        lambda cv, out, p: cv.rotate(p, cv.ROTATE_90_COUNTERCLOCKWISE, out),
        output_shape=lambda shape: (shape[1], shape[0], 3),
    ),
    "transpose_f32": Spelling(
        """input a[y, x]: f32
output o[x, y] = a[y, x]""",
        "float32",
        frame(),
        lambda xp, _, a: xp.ascontiguousarray(a.T),
        lambda cv, out, a: cv.transpose(a, out),
        output_shape=lambda shape: shape[::-1],
    ),
    "half_turn_u16": Spelling(
        """input a[y, x]: u16
output o[y, x]: u16 = a[extent(y) - y - 1, -x + extent(x) - 1]""",
        "uint16",
        frame(),
        lambda xp, _, a: xp.ascontiguousarray(a[::-1, ::-1]),
        lambda cv, out, a: cv.flip(a, -1, out),
    ),
    "rows_of_7_f64": Spelling(
        """input a[n, k]: f64
output o[n] = sqrt(sum(k: a[n, k] * a[n, k]))""",
        "float64",
        stack(7),
        lambda xp, _, a: xp.sqrt(xp.einsum("nk,nk->n", a, a)),
        tolerance=1e-12,
        output_shape=lambda shape: shape[:1],
    ),
    "tile_curves_u8": Spelling(
        TILE_CURVES
        + "output o[y, x]: u8 = max(j in 0..1, i in 0..1: t[y // 500 + j, x // 500 + i, a[y, x]])",
        "uint8",
        frame(),
        lambda xp, _, a: xp.stack([tile_curve(xp, a, k // 2, k % 2) for k in range(4)]).max(0),
    ),
    "tile_curves_row_u8": Spelling(
        TILE_CURVES
        + """def curve(q, y, x) = t[y // 500, x // 500 + q, a[y, x]]
output o[y, x]: i16 = curve(-1, y, x) - 2 * curve(0, y, x) + curve(1, y, x)""",
        "uint8",
        frame(),
        lambda xp, _, a: sum(
            tile_curve(xp, a, 0, q).astype("i2") * weight
            for q, weight in ((-1, 1), (0, -2), (1, 1))
        ),
        output_type="int16",
    ),
    "rows_of_40_f32": Spelling(
        """input a[n, k]: f32
output o[n] = argmax(k: a[n, k])""",
        "float32",
        stack(40),
        lambda _, __, a: a.argmax(1),
        output_type="int64",
        output_shape=lambda shape: shape[:1],
    ),
    "columns_f32": Spelling(
        """input a[y, x]: f32
output o[x] = mean(y: a[y, x])""",
        "float32",
        frame(),
        lambda _, __, a: a.mean(0),
        tolerance=1e-5,
        output_shape=lambda shape: shape[1:],
    ),
    "narrow_u8": Spelling(
        """input a[y, x]: u8
output o[y, x]: u8 = mean(j in -1..1, i in -1..1: a[y + j, x + i])""",
        "uint8",
        stack(40),
        lambda xp, nd, a: rounded(xp, nd.uniform_filter(a, 3, "f4", "nearest"), a),
        lambda cv, out, a: cv.blur(a, (3, 3), out, borderType=EDGE),
    ),
    "narrow_f32": Spelling(
        """input a[n, y, x]: f32
output o[n, y, x] =
    a[n, y - 1, x] + a[n, y + 1, x] + a[n, y, x - 1] + a[n, y, x + 1] - 4 * a[n, y, x]""",
        "float32",
        stack(28, 28),
        lambda xp, nd, a: nd.correlate(
            a, xp.asarray([[[0, 1, 0], [1, -4, 1], [0, 1, 0]]]), mode="nearest"
        ),
        tolerance=1e-5,
    ),
    "weights_f32": Spelling(
        """input a[y, x]: f32
input k[j, i]: f32
border reflect101
output o[y, x] = sum(j, i: k[j, i] * a[y + j - extent(j) // 2, x + i - extent(i) // 2])""",
        "float32",
        frame(),
        lambda _, nd, a, k: nd.correlate(a, k, mode="mirror"),
        lambda cv, out, a, k: cv.filter2D(a, -1, k, out, borderType=MIRROR),
        tolerance=1e-4,
        others=[(7, 7)],
    ),
    "template_u16": Spelling(
        """input a[y, x]: u16
input t[j, i]: u16
axis v = y - j + 1
axis u = x - i + 1
output o[v, u]: f32 = sum(j, i: t[j, i] * a[v + j, u + i])""",
        "uint16",
        frame(),
        lambda _, nd, a, t: nd.correlate(a, t, "f4")[2:-2, 4:-4],
        tolerance=64,
        output_type="float32",
        output_shape=lambda shape: (shape[0] - 4, shape[1] - 8),
        others=[(5, 9)],
    ),
}

# Within twice the time of the peer.
SPELLING_ROWS = [
    Row(f"spelling.{name}", spelling.workload, {"cpu": (0.5, 0), "cuda": (0.5, 0)}, is_brief=True)
    for name, spelling in SPELLINGS.items()
]
