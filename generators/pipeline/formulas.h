// The formulas of one tile buffer as Halide expressions: their reads, and their loops.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// The tile has every buffer that this one reads. It gains the Funcs that these formulas need.
// Those of a buffer with a loop are the terms of one step, and take its variable last.
Halide::Func define_formulas(const Kernel& kernel, Tile& tile, int buffer);

// Of a tile buffer's loop.
Halide::Range loop_steps(const Kernel& kernel, Tile& tile, int buffer);

// One that has no variable.
Halide::Expr uniform_value(const Kernel& kernel, Tile& tile, compiler::Value value);

}  // namespace halation::generators::pipeline
