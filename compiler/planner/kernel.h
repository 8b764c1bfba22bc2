// Makes one kernel of a plan: its formulas, its arguments and its tiles.
#pragma once

#include "compiler/planner/fuse.h"

namespace halation::compiler {

// Nothing, where it would be past a limit.
std::optional<Step> make_step(PlannedGraph& graph, const Placements& placements,
                              const std::vector<int>& arrays, const Schedule& schedule);

}  // namespace halation::compiler
