// Turns some stages, and all that are inlined or tiled in them, into the formulas of one kernel.
//
// A read that is near its own element becomes an offset in a plane of the kernel's tile. Wherever
// it can, that plane holds the border too, so that the border is worked out once for an element and
// not for each tap. A loop whose steps need planes of their own, such as one over the disparities
// of a stereo pair, takes each step for the whole tile.
#pragma once

#include "compiler/ir/affine.h"
#include "compiler/planner/placement.h"

namespace halation::compiler {

enum class Part {
  // On the CPU. The first copies the rows that need margins, and holds within its few limits.
  // The second copies none. The third has one formula for all channels. The fourth copies every
  // row, and so takes any view.
  dense_rows,
  rows_in_place,
  flat_rows,
  any_rows,
  // On CUDA. The first two are a thread's own. One has no borders along x and y, and holds only
  // within its limits; the other takes them as it loads. The third copies what many taps read into
  // shared memory, and the fourth copies nothing.
  registers,
  padded_registers,
  shared,
  direct
};

// Nothing, where the kernel would be past the limit on operations.
std::optional<Fused> fuse(PlannedGraph& graph, const Placements& placements,
                          const std::vector<int>& arrays, Part part);

}  // namespace halation::compiler
