// One pass of a window that is taken an axis at a time.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Gives the reduction of a term over that one variable.
using LineOf = std::function<Value(int variable, Value term)>;

// The window's term over its other variables, once a stage has taken one. That one is removed from
// `variables`. Null where none can be.
Value without_one_pass(PlannedGraph& graph, const Array& parent, Op op, Value term,
                       std::vector<int>& variables, const LineOf& line_of);

}  // namespace halation::compiler
