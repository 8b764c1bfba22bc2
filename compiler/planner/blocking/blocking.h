// Temporal blocking: several steps of an iteration in one pass over memory.
//
// Both devices need steps that read their states only near each cell's own place.
//
//   sweep    The CPU runs a step's own kernels on pieces that fit its cache, each a halo behind the
//            last (runtime/core/wavefront.h). So the plan has only the halo.
//   fields   For CUDA, a step is written as formulas for one cell, in rounds.
//   blocks   A block of threads keeps a tile of cells in registers for the whole pass, and the
//   valid
//            part shrinks by the halo in each step. This chooses the tile and the depth.
//
// Either gives the bits of single steps: the first by its kernels, and the second since
// rewrites/roundings.cpp has left the assembler no choice.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

// Each fills in the iteration's own step, where a pass pays. The plan has the steps of its body.
// `depth` is a schedule's, or 0.
void plan_cpu_pass(const Plan& plan, int iteration, int depth, Step& step);
void plan_cuda_pass(Plan& plan, int iteration, int depth, Step& step);

// With its sides and its fields, or nothing where a step is no such formula.
std::optional<DeepPass> fields_of(Plan& plan, int iteration);

}  // namespace halation::compiler
