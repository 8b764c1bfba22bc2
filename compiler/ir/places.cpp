#include "compiler/ir/places.h"

#include <algorithm>

namespace halation::compiler {
namespace {

// Whether an index is its axis's own, give or take a window or a constant.
bool stays_near(const Graph& graph, Value index, int axis) {
  const auto is_offset = [&](Value part) {
    return !part->reads && std::ranges::all_of(part->variables, [&](int variable) {
      return graph.is_range(variable);
    });
  };
  const auto is_near = [&](int operand) {
    return stays_near(graph, index->operands[operand], axis);
  };
  switch (index->op) {
    case Op::variable: return graph.variables[index->variable()].axis == axis;
    case Op::border:
    case Op::within: return is_near(0);
    case Op::subtract: return is_near(0) && is_offset(index->operands[1]);
    case Op::add:
      return (is_near(0) && is_offset(index->operands[1])) ||
             (is_near(1) && is_offset(index->operands[0]));
    default: return false;
  }
}

}  // namespace

bool keeps_places(const Graph& graph, const std::set<int>& axes) {
  for (const int array : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[array])) {
      for (size_t position = 0; node->op == Op::read && position < node->operands.size();
           ++position) {
        const int axis = graph.arrays[node->array()].axes[position];
        if (axes.contains(axis) && !stays_near(graph, node->operands[position], axis)) return false;
      }
    }
  }
  return true;
}

}  // namespace halation::compiler
