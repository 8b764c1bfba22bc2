// How a CPU kernel's vectors lie. The planner sizes its tiles by this, and the schedules follow it.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

// Of one tile buffer, on a CPU whose vectors have so many bytes.
int lanes_of(const PlannedGraph& graph, const Step& step, Variant variant, int buffer,
             int vector_bytes);

// Whether a read takes a row of memory down the tile's column, as a quarter turn does.
bool is_turned(const PlannedGraph& graph, const Domain& domain, Value node);
// Whether a map's interior has such reads, and so takes square blocks, to turn them in registers.
bool turns(const PlannedGraph& graph, const Step& step);

}  // namespace halation::compiler
