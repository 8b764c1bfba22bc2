// Finds the terms of a given rank, for medians and percentiles.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// No later pass, and no kernel, knows a reduction that is `ranked`.
void expand_ranks(PlannedGraph& graph);

}  // namespace halation::compiler
