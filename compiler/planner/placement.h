// Decides, from each stage's reach and cost, whether it is inlined, tiled or stored.
#pragma once

#include "compiler/planner/schedule_file.h"

namespace halation::compiler {

// By array. An output is written in any case: this says where its readers find it.
using Placements = std::map<int, Placement>;

Placements place_stages(const Graph& graph, const Placements& chosen);

}  // namespace halation::compiler
