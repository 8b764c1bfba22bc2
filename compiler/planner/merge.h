// Makes one pass of the sums of integers that a stage takes over the same axes, as of a wide
// integer's limbs.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// After hoist_reductions(). The sums become the channels of one Reduce.
void merge_sums(PlannedGraph& graph);

}  // namespace halation::compiler
