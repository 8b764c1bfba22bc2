// Writes the operations that no device has in terms of those that it has.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Op::rounded_divide, unless f32 does it exactly and sooner, and Op::ranked. Any other node is
// returned as it is.
Value expanded(PlannedGraph& graph, Value node);

// Two terms of a reduction as one. Each is a value, and may have its position after it.
std::vector<Value> joined_terms(Graph& graph, Op op, const std::vector<Value>& first,
                                const std::vector<Value>& second);

}  // namespace halation::compiler
