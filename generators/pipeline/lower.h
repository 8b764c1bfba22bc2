// The lowering: from one step of a plan to a scheduled Halide pipeline. It is the program
// halation-lower, which the compiler starts for each kernel.
//
//   tile      the step's formulas as Funcs: its results, and a Func for each tile buffer
//   formulas, loops   the reads of one tile buffer, and its reductions
//   numbers   the language's arithmetic, in the narrowest lanes that are exact
//   rows, grid   two ways to cover the elements with such tiles, which suit the CPU and CUDA
//   thread_rows  what a CUDA thread loads before it computes
//   cells     a thread's cells, through several steps of an iteration
//   steps/    what becomes of the results, for each kind of step, under either
//
// For `output total = sum(y, x: a[y, x])` on the CPU, the tile's result is a(x, y), and
// reduce_by_rows() adds those up a vector at a time. As with the built-in families, these only say
// what is computed. Each lower() is given its factors by schedule.h, and then calls a schedule.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Map& map);
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Reduce& reduce);
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Scatter& scatter);
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Scan& scan);
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Recurrence& recurrence);
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Mask& mask);
// The kernel that takes several steps of its iteration.
Halide::Pipeline lower(const Kernel& kernel, const Halide::Target& target,
                       const compiler::Last& last);

}  // namespace halation::generators::pipeline
