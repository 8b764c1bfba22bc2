// Which arrays an iteration computes in each of its steps.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// By array: the innermost iteration whose states it depends on, or none. So a stage that is the
// same in every step is computed once, wherever it is written.
std::vector<int> homes_of(const Graph& graph);

}  // namespace halation::compiler
