"""A row for each of the language's steps that is no window: a scan, a list, bins and labels."""

from dataclasses import replace

import numpy as np

from ..library import Array, Library
from ..workload import Row, Sizes, Workload, uniform
from .formula import formula
from .rows import banded, box, scene

DECAY = 0.8
POINTS, LEVEL = 100_000, 1000
RADIUS = 7

RECURSIVE = f"""input a[y, x]: f32
forward[y, x]: f32 along x = {DECAY} * forward[y, x - 1] + (1 - {DECAY}) * a[y, x]
output both[y, x]: f32 along -x = {DECAY} * both[y, x + 1] + (1 - {DECAY}) * forward[y, x]"""
LIST = f"""input frame[y, x]: u16
output points[n, k] = where(y, x: frame[y, x] > {LEVEL}) limit {POINTS}"""
MEAN_BY = """input frame[y, x]: f32
input region[y, x]: u8
output typical[v]: f64 = mean(y, x: frame[y, x]) by region[y, x]"""
LABELS = """input mask[y, x]: u8
output labels[y, x]: i32 = components(y, x: mask[y, x])"""
BOX = """input a[y, x]: u8
{}
output soft[y, x]: u8 = mean(j in -r..r, i in -r..r: a[y + j, x + i])"""


def recursive(sizes: Sizes, _build: Library) -> Workload:
    def reference(rows: Array) -> Array:
        for _ in range(2):
            rows = (1 - DECAY) * rows
            for x in range(1, rows.shape[1]):
                rows[:, x] += DECAY * rows[:, x - 1]
            rows = rows[:, ::-1]
        return rows

    image = uniform(1, sizes.frame_rows, sizes.frame_columns)
    return formula(RECURSIVE, [image], image, banded([image], 0, reference), 1e-5)


def listed(sizes: Sizes, _build: Library) -> Workload:
    frame = scene(sizes).astype(np.uint16)
    frame.flat[np.random.default_rng(2).choice(frame.size, POINTS, replace=False)] += LEVEL + 1
    points = np.argwhere(frame > LEVEL)
    return formula(LIST, [frame], points, {0: points.astype(float)}, 0)


def mean_by(sizes: Sizes, _build: Library) -> Workload:
    frame = uniform(3, sizes.frame_rows, sizes.frame_columns)
    y, x = np.ogrid[: len(frame), : frame.shape[1]]
    region = (16 * (16 * y // y.size) + 16 * x // x.size).astype(np.uint8)
    means = np.bincount(region.ravel(), frame.ravel()) / np.bincount(region.ravel())
    return formula(MEAN_BY, [frame, region], means, {0: means}, 1e-6)


def labels(sizes: Sizes, _build: Library) -> Workload:
    """Ragged blobs. The peers number them as Halation must, so they are the reference."""
    mask = (scene(sizes) > 160).astype(np.uint8)
    return formula(LABELS, [mask], mask.astype(np.int32), {}, 0)


def radius(sizes: Sizes, _build: Library) -> Workload:
    """A param's, beside a const's."""
    image, side = scene(sizes), 2 * RADIUS + 1
    means = banded([image], RADIUS, lambda rows: np.rint(box(rows, side, "edge") / side**2))
    given, known = (
        formula(BOX.format(f"{declared} = {RADIUS}"), [image], image, means, 0)
        for declared in ("param r: i32 in 0..64", "const r")
    )
    return replace(given, built_in=known)


APPLICATION_ROWS = [
    Row(f"language.{name}", make, dict.fromkeys(("cpu", "cuda"), (ratio, 0)), is_brief=True)
    for name, make, ratio in (
        ("recursive", recursive, 1),
        ("list", listed, 1),
        ("mean_by", mean_by, 1),
        ("labels", labels, 0),
        ("radius", radius, 0.5),
    )
]
