// Decides, from each stage's halo and cost, whether it is inlined, tiled or stored.
#pragma once

#include "compiler/planner/schedule_file.h"

namespace halation::compiler {

Placements place_stages(const PlannedGraph& graph, const Placements& chosen);

}  // namespace halation::compiler
