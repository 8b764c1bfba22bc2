#include "compiler/planner/halos.h"

#include <algorithm>
#include <ranges>

namespace halation::compiler {
namespace {

std::optional<Range> offsets_of(const PlannedGraph& graph, Value index, int axis) {
  const std::optional<Tap> tap = tap_of(graph, index, axis, {.x = axis, .outer = {}});
  return tap ? std::optional(tap->offset.range()) : std::nullopt;
}

}  // namespace

Halos halos_of(const Plan& plan, const Step& step) {
  const PlannedGraph& graph = plan.graph;
  Halos halos;
  const std::vector<int> order = graph.order();
  for (const int id : std::views::reverse(order)) {
    if (!step.general.members.contains(id)) continue;
    const auto& own = halos[id];
    for (const Value node : nodes_under(graph.arrays[id])) {
      for (size_t position = 0; node->op == Op::read && position < node->operands.size();
           ++position) {
        const int axis = graph.arrays[node->array()].axes[position];
        const std::optional<Range> around = own.contains(axis) ? own.at(axis) : Range{};
        std::optional<Range> offsets = offsets_of(graph, node->operands[position], axis);
        offsets = offsets && around ? std::optional(*offsets + *around) : std::nullopt;
        std::optional<Range>& all = halos[node->array()].try_emplace(axis, offsets).first->second;
        all = all && offsets ? std::optional(hull(*all, *offsets)) : std::nullopt;
      }
    }
  }
  return halos;
}

}  // namespace halation::compiler
