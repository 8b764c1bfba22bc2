// Constant folding, and the identities that hold for every value, NaN included.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::language {

// A simpler formula with the same value, or null.
Value folded(Graph& graph, const Node& node);

}  // namespace halation::language
