#include "compiler/planner/reach.h"

#include <algorithm>

#include "compiler/ir/affine.h"

namespace halation::compiler {

int Reach::depth(int array, int axis) {
  constexpr int deep = 2;
  if (!graph_->arrays[array].is<Map>()) return 0;
  if (const auto known = depths_.find({array, axis}); known != depths_.end()) return known->second;
  int most = 0;
  std::set<Value> shifted;
  for (const Value node : nodes_under(graph_->arrays[array])) {
    if (node->op != Op::read || !moves_along(*graph_, node, axis)) continue;
    const bool is_fused = graph_->arrays[node->array()].is<Map>() && !is_stored_(node->array());
    if (is_fused) most = std::max(most, depth(node->array(), axis));
    for (const Value index : node->operands) {
      if (!moves_along(*graph_, index, axis) || is_index_of(*graph_, index, axis)) continue;
      // A look-up lies wherever the element that it starts from does.
      if (index->reads && slope_along(*graph_, index->operands.front(), axis) == 0) continue;
      const bool loops = std::ranges::any_of(
          index->variables, [&](int variable) { return !graph_->is_index(variable); });
      if (is_fused || loops) most = deep;
      shifted.insert(index);
    }
  }
  return depths_[{array, axis}] = std::min(most + static_cast<int>(shifted.size()), deep);
}

}  // namespace halation::compiler
