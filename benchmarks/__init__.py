"""Halation beside the fastest other way to do the same work, and beside the machine's limit.

A row, such as stencil.median3_u8, is a workload with its targets. A contender is a function that
does that work once: Halation's C API through ctypes, or a peer, such as OpenCV or NPP. For each row
the harness checks every contender against the scalar reference, and then times them in turns, so
that a change in the machine's load falls on all alike.

    ./dev bench --only stencil.median3 --json cpu.json
    python -m benchmarks.report      # results/*.json, into the README and the manual

Each family has a folder, with its rows and its peers on each device. cpu.py and cuda.py place
arrays, keep time and measure the limit. native/ has the peers that are C++ or CUDA, which are
compiled for the machine that runs them. grid.py times the filters' many cells, more briefly.
docs/reference/performance.md states the method.
"""
