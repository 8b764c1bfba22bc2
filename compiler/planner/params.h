// A plan for given values of the params that size windows.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Those windows become ranges with constant ends, which every rewrite knows.
void assume_params(PlannedGraph& graph, const Layout& layout);

// The values of those params that calls are likeliest to give, from the likeliest: their defaults,
// and where there is one such param, its smallest values.
std::vector<std::map<int, int64_t>> likely_window_sizes(const Graph& graph);

}  // namespace halation::compiler
