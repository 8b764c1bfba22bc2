// What is known of a float before the data comes. Integers have their ranges.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// 1 where it is never below 0, -1 where it is never above, and else 0.
int sign_of(Value value);

// Whether it is neither infinite nor NaN for any data, where its params are of ordinary sizes.
bool is_finite(const Graph& graph, Value value);

}  // namespace halation::compiler
