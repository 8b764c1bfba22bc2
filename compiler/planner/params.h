// A plan for given values of the params that size windows.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Those windows become ranges with constant ends, which every rewrite knows.
void assume_params(PlannedGraph& graph, const Layout& layout);

}  // namespace halation::compiler
