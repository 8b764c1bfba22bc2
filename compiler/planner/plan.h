// The planner: decides which kernels compute a checked graph, and how they are tiled.
//
// make_plan() runs its passes in order, for one device. Each is a file here.
//
//   layout     guesses which axes are channels. A library has a plan for each guess
//   hoist      makes a step of each reduction over whole axes; merge joins a stage's integer sums
//   rewrites/  give the same values for less work
//   placement  chooses, for each stage, to inline it, to keep it in a tile buffer, or to store it
//   kernel     makes each kernel. fuse writes its formulas twice, in general and for the interior;
//              planes and buffers lay out its tile; and tiling sizes that
//
// So `blur[y, x] = sum(j in -2..2, i in -2..2: a[y + j, x + i])` gains a stage blur.lines, which is
// kept in a tile buffer with a halo of two, and becomes one kernel. The passes ask steps.h
// what a kind of step needs. Their costs are in schedules/tuning/pipeline.h.
#pragma once

#include "compiler/planner/fuse.h"

namespace halation::compiler {

// Throws a CompileError.
Plan make_plan(const Graph& source, const Layout& layout, const Schedule& schedule);

}  // namespace halation::compiler
