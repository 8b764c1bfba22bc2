"""The pipelines that the tests run on a GPU. As a program, this compiles them for a bundle."""

from pathlib import Path

import halation as hl

COPY = "input a[x]: f64\noutput b[x] = a[x]"
SCALED = """input a[y, x]: f32
param gain: f32 = 1
output b[y, x] = gain * (a[y, x] + a[y, x + 1]) / max(y, x: a[y, x])"""
RECURSIVE = """input a[y, x]: f32
down[y, x]: f32 along y = 0.5 * a[y, x] + 0.7 * down[y - 1, x] - 0.2 * down[y - 2, x]
output back[y, x]: f32 along -x = down[y, x] + back[y, x + 1] / 2"""
CARVE = """input energy[y, x]: u8
output cost[y, x]: i32 along y = energy[y, x] + min(i in -1..1: cost[y - 1, x + i])"""
LISTED = """input frame[y, x]: u16
param level: i32 = 9
output points[n, k] = where(y, x: frame[y, x] > level) limit 100000
output total = sum(n: frame[points[n, 0], points[n, 1]])"""
REGIONS = """input mask[z, y, x]: u8
output labels[z, y, x] = components(z, y, x: mask[z, y, x]) connectivity {}"""
BINS = """input a[x]: f64
input key[x]: u8
output means[v] = mean(x: a[x]) by key[x] bins 8
output least[v] = min(x: a[x]) by key[x] bins 8"""
EDGES = Path(__file__).parents[2] / "examples/pipelines/edges.pipe"
MEMBRANE, POISSON = EDGES.with_stem("membrane"), EDGES.with_stem("poisson")


def compile_library():
    import library_peers

    for name, dtype in library_peers.EVERY:
        for case in library_peers.cases_of(name, dtype):
            params = dict(case.params)
            own = hl.Pipeline.__new__(hl.Pipeline)
            # The cache knows a call by the text that declares its arrays.
            own.__setstate__(getattr(hl.library, name)._sources_for(case.inputs, params))
            own.compile(*(array.shape for array in case.inputs), device="cuda", **params)


if __name__ == "__main__":
    for pipeline, shape in (
        (hl.Pipeline(COPY), [9]),
        (hl.Pipeline(SCALED), [9, 9]),
        (hl.load(EDGES), [9, 9, 3]),
    ):
        for device in ("cpu", "cuda"):
            pipeline.compile(shape, device=device)
    for text in (RECURSIVE, CARVE, LISTED):
        hl.Pipeline(text).compile([99, 99], device="cuda")
    for path in (MEMBRANE, POISSON):
        hl.load(path).compile([99, 99], device="cuda")
    for connectivity in (1, 2, 3):
        for width in (1, 2, 99):
            hl.Pipeline(REGIONS.format(connectivity)).compile([9, 9, width], device="cuda")
    hl.Pipeline(BINS).compile([99], [99], device="cuda")
    compile_library()
