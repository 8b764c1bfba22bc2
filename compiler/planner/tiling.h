// The sizes of a kernel's tiles, on each device.
#pragma once

#include "compiler/planner/plan.h"

namespace halation::compiler {

// Nothing, where its planes would not fit a CUDA block's shared memory.
std::optional<Tiling> choose_tiling(const PlannedGraph& graph, const Step& step,
                                    const Schedule& schedule);

}  // namespace halation::compiler
