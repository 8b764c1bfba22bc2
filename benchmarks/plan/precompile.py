"""Compiles the formulas for CUDA into the cache, for a bundle: a GPU machine may have no Halide."""

import sys
from dataclasses import replace
from pathlib import Path

import halation as hl

from ..cpu import Cpu
from ..library import Library
from ..standard.rows import LIBRARY_ROWS
from ..steps.rows import STEP_ROWS
from .applications import APPLICATION_ROWS
from .rows import PLAN_ROWS
from .spellings import SPELLING_ROWS

if __name__ == "__main__":
    # Large enough to have the plans that the GPU's sizes have.
    sizes = replace(
        Cpu().sizes,
        frame_rows=500,
        frame_columns=600,
        cube_side=70,
        lattice_side=70,
        image_side=600,
    )
    for row in (*PLAN_ROWS, *SPELLING_ROWS, *APPLICATION_ROWS, *STEP_ROWS, *LIBRARY_ROWS):
        assert callable(row.make)
        work = row.make(sizes, Library(Path(sys.argv[1])))
        for own in (work, work.built_in):
            if own and own.text:
                pipeline = hl.Pipeline(own.text)
                shapes = [array.shape for array in own.inputs[: len(pipeline.inputs)]]
                pipeline.compile(*shapes, device="cuda")
