// Makes one pass of the sums of integers that a stage takes over the same axes, as of a wide
// integer's limbs.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// After hoist_reductions(). The sums become the channels of one fold.
void merge_sums(Graph& graph);

}  // namespace halation::compiler
