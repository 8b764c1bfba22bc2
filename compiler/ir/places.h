// Whether a pipeline moves what it reads, which decides if a map's georeferencing still holds.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Whether no read mirrors, turns or warps these axes.
bool keeps_places(const Graph& graph, const std::set<int>& axes);

}  // namespace halation::compiler
