// Makes an array of each reduction over whole axes, so that none is repeated for every element.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// One that runs along the rows in memory becomes a fold, whose work threads share. Any other stays
// a loop, in a stage of its own.
void hoist_reductions(Graph& graph);

}  // namespace halation::compiler
