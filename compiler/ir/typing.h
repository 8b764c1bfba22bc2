// A node's Kind and range, from those of its operands.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Throws Overflow. A tile, a constant and a conversion come with their own, and a reduction may
// come with a range that is known to hold.
void infer_type(const Graph& graph, Node& node);

// Of an integer sum or product of up to `count` terms. Past 64 bits it is only known to be so.
Range reduced_range(Op op, const Range& term, const Range& count);

// How many points these variables run through.
Range points(const Graph& graph, const std::vector<int>& variables);

// The range itself where i64 holds it, and else all of i64.
Range wrapped(const Range& range);

}  // namespace halation::compiler
