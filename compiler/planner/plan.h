// A pipeline as kernels: plain data, which `explain` prints and the compiler turns into Halide.
#pragma once

#include "compiler/planner/fuse.h"
#include "contract/program.h"

namespace halation::compiler {

struct Tiling {
  TileSize cpu;
  // A CUDA thread's elements in the interior, where rows are aligned and where not. Without them,
  // the kernel with tiles in shared memory does the interior as well as the border.
  TileSize aligned, unaligned;
  TileSize shared;
};

struct Step {
  std::vector<int> writes;
  Domain domain;
  Fused interior, general;
  // The CPU's interior, where channels never meet, so that a row is one run of elements.
  std::optional<Fused> flat;
  Tiling tiling;
  // The kernels' arguments.
  std::set<int> reads, extents, params;
  // The arrays that the interior runs along, and so needs dense rows of.
  std::set<int> streamed;
};

// A step has a kernel for each of these that its tiling allows.
enum class Variant {
  cpu_interior,
  cpu_general,
  aligned_interior,
  unaligned_interior,
  cuda_general
};

struct Plan {
  Graph graph;
  Layout layout;
  Placements placements;
  std::vector<Step> steps;
};

// Throws a Mistake.
Plan make_plan(const Graph& source, const Layout& layout, const Schedule& schedule);

halation_program_op reduction_op(Op op);

// The position of the axis whose stride the interior takes for granted, or none.
int dense_position(const Graph& graph, const Array& array);

}  // namespace halation::compiler
