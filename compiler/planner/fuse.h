// Turns some stages, and all that are inlined or tiled in them, into the formulas of one kernel.
#pragma once

#include "compiler/ir/affine.h"
#include "compiler/planner/placement.h"

namespace halation::compiler {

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
  std::vector<Plane> planes;  // which Op::tile reads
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

// The interior has no borders along x and y, and holds only within its limits.
// A flat interior has one formula for all channels.
enum class Part { interior, flat_interior, general };

// Nothing, where the kernel would be past the limit on operations.
std::optional<Fused> fuse(Graph& graph, const Placements& placements,
                          const std::vector<int>& arrays, Part part);

}  // namespace halation::compiler
