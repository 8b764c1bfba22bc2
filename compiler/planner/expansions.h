// Writes the operations that no device has in terms of those that it has.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Op::rounded_divide and Op::ranked. Any other node is returned as it is.
Value expanded(Graph& graph, Value node);

}  // namespace halation::compiler
