// Tells the points of a window that need no data.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// `term` is one of weighed_terms(). In a sum it is then 0, and in a minimum or maximum a constant.
bool is_dead_tap(const Graph& graph, Value window, Value term);

}  // namespace halation::compiler
