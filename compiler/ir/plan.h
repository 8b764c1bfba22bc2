// A pipeline as kernels: plain data, which `explain` prints and the lowering turns into Halide.
#pragma once

#include "compiler/ir/affine.h"
#include "contract/program.h"

namespace halation::compiler {

// Where a stage's readers find it: in their own formulas, in a tile, or in memory.
enum class Placement { inlined, tiled, stored };

inline constexpr std::array placement_names{"inline", "tile", "store"};

struct TileSize {
  int columns = 0, rows = 0;  // 0 leaves the choice to the planner

  bool operator==(const TileSize&) const = default;
};

// By array. An output is written in any case: this says where its readers find it.
using Placements = std::map<int, Placement>;

// A tiled stage, at one index of each axis but x and y.
struct Plane {
  int array;
  Value body;
  int buffer = 0;
};

// The interior is where this index lies inside `axis`.
struct Limit {
  Affine index;
  int axis;
};

struct Fused {
  std::vector<Plane> planes;  // which Op::temporary reads
  // By array and then channel. A histogram's term is followed by its key.
  std::vector<Value> results;
  // What each tile buffer covers, around the results' own tile. Those are tile buffer 0, and each
  // tile buffer reads only later ones.
  std::vector<Halo> buffers;
  std::vector<Limit> limits;
  std::set<int> members;  // the arrays whose formulas are in it

  [[nodiscard]] std::vector<Value> formulas(int buffer) const;
  [[nodiscard]] std::vector<Value> formulas() const;
};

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
  PlannedGraph graph;
  Layout layout;
  Placements placements;
  std::vector<Step> steps;
};

halation_program_op reduction_op(Op op);

}  // namespace halation::compiler
