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

// A tiled stage at one index of each axis but x and y, a copy of an array's rows, or a loop.
struct Plane {
  int array;  // none for a part of a formula
  Value body;
  Value fill = nullptr;  // of the columns past the image, under the CPU's constant border
  int buffer = 0;

  // Of all its values.
  [[nodiscard]] Range range() const;
  [[nodiscard]] halation_type type() const;
};

// Planes that are computed together.
struct TileBuffer {
  Halo halo = {};  // what it covers, around the results' own tile
  // On the CPU, its formulas hold for the image's columns, and this border gives the others.
  std::optional<halation_border> margin = {};
  bool is_unbounded = false;  // or they hold for any column
  // Its formulas are reductions over this variable, each step of which is taken for the whole tile.
  int loop = none;
  std::vector<int> variables = {};  // of the loops that it is computed inside, from the outermost

  auto operator<=>(const TileBuffer&) const = default;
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
  // The results are tile buffer 0, and each reads only later ones.
  std::vector<TileBuffer> buffers;
  std::vector<Limit> limits;
  std::set<int> members;  // the arrays whose formulas are in it

  [[nodiscard]] std::vector<Value> formulas(int buffer) const;
  [[nodiscard]] std::vector<Value> formulas() const;
  // The one whose loop it is computed inside, or 0.
  [[nodiscard]] int owner(int buffer) const;
  // Whether a loop there needs that owner's buffers whole. Otherwise they keep only a few rows.
  [[nodiscard]] bool is_whole(int buffer) const;
  // Whether neighbours along x share more of what it reads than those along y.
  [[nodiscard]] bool shares_along_x(int buffer) const;
};

struct Tiling {
  TileSize cpu;
  TileSize least;  // that the CPU's interior takes
  // A CUDA thread's elements in the interior, where rows are aligned and where not. Without them,
  // the kernel with tiles in shared memory does the interior as well as the border.
  TileSize aligned, unaligned;
  TileSize shared;
};

// The general kernel takes any views. The interior's is for dense rows, within its limits: on the
// CPU those are few, as it pads its rows itself.
struct Step {
  std::vector<int> writes;
  Domain domain;
  Fused general;
  std::optional<Fused> interior = {};
  // On the CPU, where channels never meet, the interior takes a row as one run of elements.
  bool is_flat = false;
  Tiling tiling = {};
  // The kernels' arguments.
  std::set<int> reads = {}, extents = {}, params = {};
  // The arrays that the interior runs along, and so needs dense rows of.
  std::set<int> streamed = {};

  [[nodiscard]] const Fused& fastest() const { return interior ? *interior : general; }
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
