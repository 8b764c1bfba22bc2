// Turns some stages, and all that are inlined or tiled in them, into the formulas of one kernel.
#pragma once

#include "compiler/ir/affine.h"
#include "compiler/planner/placement.h"

namespace halation::compiler {

// The interior has no borders along x and y, and holds only within its limits.
// A flat interior has one formula for all channels.
enum class Part { interior, flat_interior, general };

// Nothing, where the kernel would be past the limit on operations.
std::optional<Fused> fuse(PlannedGraph& graph, const Placements& placements,
                          const std::vector<int>& arrays, Part part);

}  // namespace halation::compiler
