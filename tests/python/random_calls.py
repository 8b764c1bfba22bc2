"""Seeded calls of every function of ndimage."""

import numpy as np

import halation.ndimage as ndi

NAMES = [name for name in ndi.__all__ if name != "generate_binary_structure"]
MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
TYPES = ["uint8", "int8", "uint16", "int16", "int32", "uint32", "int64", "float32", "float64"]
SUMS = ("corr", "conv", "gauss", "uniform", "sobel", "prewitt", "laplace")


class Draw:
    def __init__(self, name, seed, longest=9, mixes_wrap=True, shape=None):
        self.name = name
        self.random = np.random.default_rng([seed, *name.encode()])
        self.modes = MODES if mixes_wrap else MODES[:-1]
        rank = self.pick([1, 2, 2, 2, 3, 3, 4, 5])
        if shape is None:
            shape = self.random.integers(1, longest if rank < 4 else 5, rank, endpoint=True)
        self.image = self.values(shape, self.pick(TYPES))
        self.arguments = self.draw_arguments(len(shape))

    def pick(self, items):
        return items[self.random.integers(len(items))]

    def maybe(self):
        return self.pick([False, True])

    def values(self, shape, dtype):
        if self.name.startswith("binary"):
            return (self.random.random(shape) < self.pick([0.2, 0.9])).astype(
                self.pick([bool, dtype])
            )
        image = self.random.uniform(0 if dtype[0] == "u" else -120, 120, shape).astype(dtype)
        return self.pick([image, np.asfortranarray(image), image[::-1]])

    def each(self, count, draw):
        return [draw() for _ in range(count)] if self.maybe() else draw()

    def origins(self, sizes):
        return [int(self.random.integers(-(n // 2), (n - 1) // 2 + 1)) for n in sizes]

    def draw_arguments(self, rank):
        name, pick = self.name, self.pick
        given = {"mode": pick(MODES), "cval": pick([0, 0, 7, -3, 2.5])}
        is_rank = name.startswith(("median", "rank", "percentile"))
        count = rank
        if name.endswith("1d") or name in ("sobel", "prewitt"):
            given["axis"] = pick(range(-rank, rank))
            count = 1
        elif self.maybe() or (is_rank and rank > 3):
            count = pick(range(1, min(rank, 3) + 1))
            given["axes"] = sorted(self.random.permutation(rank)[:count].tolist())
        sizes = [pick([1, 2, 3, 3, 4, 5, 8] if count < 3 else [1, 2, 3, 3]) for _ in range(count)]
        footprint = self.random.random(sizes) < 0.6
        footprint.flat[pick(range(footprint.size))] = True
        origin = self.origins(sizes)
        if name.endswith("1d"):
            origin = origin[0]
        elif (
            name.startswith(("gaussian_filter", "uniform", "laplace", "sobel", "prewitt"))
            and self.maybe()
        ):
            given["mode"] = [pick(self.modes) for _ in range(rank if "axis" in given else count)]

        if name.startswith(("corr", "conv")):
            weights = (
                self.random.integers(-3, 4, sizes)
                if self.maybe()
                else self.random.normal(size=sizes)
            )
            return given | {"weights": weights, "origin": origin}
        if name.startswith("gaussian"):
            given |= pick([{}, {"truncate": 2.2}, {"radius": 2}])
            if "filter" not in name:
                return given | {"sigma": pick([0.6, 1.3])}
            if name.endswith("1d"):
                return given | {"sigma": pick([0.5, 3]), "order": pick([0, 1, 2, 3])}
            return given | {
                "sigma": self.each(count, lambda: pick([0, 0.5, 1, 2.5])),
                "order": self.each(count, lambda: pick([0, 0, 0, 1, 2])),
            }
        if name in ("sobel", "prewitt", "laplace"):
            return given
        if name.startswith("binary"):
            del given["mode"], given["cval"]
            given |= {
                "iterations": pick([1, 1, 2, 3]),
                "border_value": pick([0, 1]),
                "brute_force": True,
            }
            if self.maybe():
                given["mask"] = self.random.random(self.image.shape) < 0.7
            return given | pick([{}, {"structure": footprint, "origin": origin}])
        if name.endswith("1d"):
            return given | {"size": sizes[0], "origin": origin}
        by_size = name == "uniform_filter" or self.maybe()
        given |= {"size": sizes} if by_size else {"footprint": footprint}
        points = footprint.size if by_size else int(footprint.sum())
        if name == "rank_filter":
            given["rank"] = pick(range(-points, points))
        if name == "percentile_filter":
            given["percentile"] = pick([0, 10, 33.3, -20, 100])
        # SciPy's own ranks of one axis take an origin only as a number.
        return given | {"origin": origin[0] if count == 1 else origin}
