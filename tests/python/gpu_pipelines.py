"""The pipelines that the tests run on a GPU. As a program, this compiles them for a bundle."""

from pathlib import Path

import halation as hl

COPY = "input a[x]: f64\noutput b[x] = a[x]"
SCALED = """input a[y, x]: f32
param gain: f32 = 1
output b[y, x] = gain * (a[y, x] + a[y, x + 1]) / max(y, x: a[y, x])"""
EDGES = Path(__file__).parents[2] / "examples/pipelines/edges.pipe"

if __name__ == "__main__":
    for pipeline, shape in (
        (hl.Pipeline(COPY), [9]),
        (hl.Pipeline(SCALED), [9, 9]),
        (hl.load(EDGES), [9, 9, 3]),
    ):
        for device in ("cpu", "cuda"):
            pipeline.compile(shape, device=device)
