// Makes an array of each reduction over whole axes, so that none is repeated for every element.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// One that runs along the rows in memory becomes a Reduce, whose work threads share. Any other
// stays a loop, in a stage of its own.
void hoist_reductions(PlannedGraph& graph);
// Whether it would become a Reduce.
bool is_shared(const PlannedGraph& graph, Value reduction);

// As the largest array that the formulas read has them. Others come first, and channels last.
std::vector<int> in_memory_order(const PlannedGraph& graph, std::vector<int> axes,
                                 const std::vector<Value>& formulas, const std::vector<int>& kept);

}  // namespace halation::compiler
