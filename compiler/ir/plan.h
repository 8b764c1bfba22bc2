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
  // How far from the results' own tile its near reads lie.
  [[nodiscard]] Halo reach(const Graph& graph, const Domain& domain) const;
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
  // Whether a thread of the interior reads the planes beside its own.
  bool crosses_planes = false;
};

// A step has a kernel for each of these that its tiling allows.
enum class Variant {
  cpu_interior,
  cpu_general,
  aligned_interior,
  unaligned_interior,
  cuda_general
};

// An axis along which an iteration's steps read only near their own place.
struct Side {
  int axis = none;
  int reach = 0;  // on the CPU, of any one kernel; on CUDA, of a whole step
  bool wraps = false;
};

// One value for each cell of the states: an array, at one index of each axis that is no side.
struct Field {
  Value place;           // a read of it, at the cell's own indices
  Value body = nullptr;  // none for one that is loaded
  int round = 0;         // how many exchanges between threads come before it, in its step
};

// Along x, y and z: the cells that a CUDA thread keeps in its registers, and a block's threads.
struct Blocking {
  std::array<int, 3> cells, threads;
  int registers = 0;             // the most that a thread has, or 0 for any number
  std::array<int, 3> halo = {};  // of a block, which its neighbours compute too
  int depth = 1;
};

// How an iteration takes several steps in one pass over memory.
struct DeepPass {
  std::array<Side, 3> sides = {};  // x, y and z
  // The CPU takes up to so many, by the kernels of a step.
  int depth = 1;
  // CUDA has kernels of its own. The general one is for small fields.
  std::vector<Field> fields = {};  // each after those that it reads
  std::map<Variant, Blocking> blockings = {};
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
  // The interior takes its borders as it loads. So it has no limits on CUDA, and copies no row on
  // the CPU.
  bool is_padded = false;
  // The CPU's interior has a vector for each remainder of x by this, and starts and ends at
  // multiples.
  int phases = 1;
  Tiling tiling = {};
  // The kernels' arguments.
  std::set<int> reads = {}, extents = {}, params = {};
  // The arrays that the interior runs along, and so needs dense rows of.
  std::set<int> streamed = {};
  int iteration = none;  // the innermost one that takes it in each step
  int guard = none;      // on CUDA, a counter: the kernels store nothing once that is negative
  // On the CPU, the step that alone reads this one's array, and only in its own rows. The two take
  // turns, so that a band of rows is all that is stored.
  int band_reader = none;
  DeepPass pass = {};  // of a whole iteration, whose `writes` are its states' Last arrays

  [[nodiscard]] const Fused& fastest() const { return interior ? *interior : general; }
};

struct Plan {
  PlannedGraph graph;
  Layout layout;
  Placements placements;
  std::vector<Step> steps;
};

halation_program_op reduction_op(Op op);

}  // namespace halation::compiler
