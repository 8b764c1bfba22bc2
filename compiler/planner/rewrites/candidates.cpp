// Lays a stage out as a stack of images, one for each candidate.
//
//   cost[y, x, d] = ...   becomes   cost[d, y, x]
//
// where d has a fixed extent and no input or output has it. Vectors then lie along x, and a loop
// over d can take a tile at a time.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {

void put_candidates_first(PlannedGraph& graph) {
  const std::set<int> candidates = candidate_axes(graph);
  std::map<int, std::vector<int>> before;
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    const auto is_candidate = [&](int axis) { return candidates.contains(axis); };
    if (!array.is<Map>() || is_small(graph, array) ||
        std::ranges::is_partitioned(array.axes, is_candidate)) {
      continue;
    }
    before[id] = array.axes;
    std::ranges::stable_partition(array.axes, is_candidate);
  }
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) -> Value {
    if (node->op != Op::read || !before.contains(node->array())) return nullptr;
    const std::vector<int>& old = before.at(node->array());
    std::vector<Value> indices;
    for (const int axis : graph.arrays[node->array()].axes)
      indices.push_back(node->operands[std::ranges::find(old, axis) - old.begin()]);
    return graph.make(Op::read, indices, node->attribute);
  });
}

}  // namespace halation::compiler
