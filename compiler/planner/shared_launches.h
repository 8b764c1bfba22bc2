// Stored stages with the same axes that one CUDA kernel writes. A launch takes longer than a stage
// of one row does, such as a resize's columns or their weights. And an image that is made of
// another's own elements need not load them again.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

// Whether both are stored, and are of a kind that one kernel can write.
bool may_share_launch(const PlannedGraph& graph, const Placements& placements, int first,
                      int second);

// Of the kernels so far, each as its arrays: the one that should write this stored array too.
std::optional<size_t> launch_to_share(const PlannedGraph& graph, const Placements& placements,
                                      const std::vector<std::vector<int>>& kernels, int id);

// Where a kernel's formulas find each array. What it stores itself is not in memory yet.
Placements within_kernel(Placements placements, const std::vector<int>& arrays);

}  // namespace halation::compiler
