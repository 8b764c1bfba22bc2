// Constant folding, and the identities that hold for every value, NaN included.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// A simpler formula with the same value, or null.
Value constant_folded(Graph& graph, const Node& node);

}  // namespace halation::compiler
