// Gives windows one spelling, so that those which mean the same are one node.
//
//   sum(j, i: w[j, i] * a[y + j, x + i]), where the source fixes the extents of j and i
//
// runs over ranges, like any other window, and so does a reduction over candidates. Windows over
// the same ranges get the same variables.
#include <algorithm>
#include <utility>

#include "compiler/ir/affine.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "compiler/syntax/limits.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool is_offset(const PlannedGraph& graph, const std::vector<Value>& nodes, int variable) {
  return std::ranges::any_of(nodes, [&](Value node) {
    return node->op == Op::border && node->variables.contains(variable) &&
           graph.is_open(node->axis()) && graph.variables[variable].axis != node->axis();
  });
}

bool reads_any(const std::vector<Value>& nodes, const std::set<int>& arrays) {
  return std::ranges::any_of(
      nodes, [&](Value node) { return node->op == Op::read && arrays.contains(node->array()); });
}

// Those that come of a whole image, as a histogram does. However small, they are no weights.
std::set<int> summaries_in(const PlannedGraph& graph) {
  std::set<int> found;
  for (const int id : graph.order()) {
    const Array& array = graph.arrays[id];
    if (array.is<Scatter>() || !is_small(graph, array) || reads_any(nodes_under(array), found))
      found.insert(id);
  }
  return found;
}

}  // namespace

void name_windows(PlannedGraph& graph) {
  // A window inside another must not take its variables, so they go by its height too.
  std::map<std::tuple<Range, size_t, int>, int> variables;
  std::map<Value, int> heights;
  const std::set<int> candidates = candidate_axes(graph);
  const std::set<int> summaries = summaries_in(graph);
  rewrite_reductions(graph, [&](const Array& parent, Value node) {
    const std::vector<Value> nodes = nodes_under(node->operands);
    int height = 0;
    for (const Value inner : nodes) {
      for (const int variable : inner->bound())
        height = std::max(height, heights[graph.variable(variable)] + 1);
    }
    const Range count = points(graph, node->bound());
    const bool is_short = count.low > 0 && count.high <= limits::window;
    const bool is_long_row =
        count.high > tuning::pipeline::cuda::max_short_row && reads_any(nodes, summaries);
    const bool has_weights_alone = is_short && !is_long_row &&
                                   is_weight(graph, node->operands[0]) &&
                                   count.high <= tuning::pipeline::placement::max_few_elements;
    // Otherwise it is better as an array of its own.
    const bool fills_parent =
        !is_weight(graph, node) && std::ranges::all_of(parent.axes, [&](int axis) {
          return !graph.is_open(axis) || moves_along(graph, node, axis);
        });
    const auto becomes_range = [&](int variable) {
      const int axis = graph.variables[variable].axis;
      return axis == none || has_weights_alone ||
             (is_short &&
              (is_offset(graph, nodes, variable) || (fills_parent && candidates.contains(axis))));
    };
    Node named = *node;
    std::vector<int>& bound = std::get<Reduction>(named.attribute).bound;
    Replacements names;
    for (size_t position = 0; position < bound.size(); ++position) {
      int& variable = bound[position];
      if (!becomes_range(variable)) {
        heights[graph.variable(variable)] = std::max(heights[graph.variable(variable)], height);
        continue;
      }
      const Wide first = graph.variables[variable].range.low;
      const Range range{first, first + graph.count(variable) - 1};
      if (range.size() == 1) {
        names[graph.variable(std::exchange(variable, none))] = graph.integer(first);
        continue;
      }
      const auto [found, is_new] = variables.try_emplace({range, position, height});
      if (is_new) found->second = graph.add_variable({none, range});
      const Value name = names[graph.variable(variable)] = graph.variable(found->second);
      heights[name] = height;
      variable = found->second;
    }
    for (Value& operand : named.operands) operand = replaced(graph, operand, names);
    std::erase(bound, none);
    return bound.empty() ? named.operands.back() : graph.make(named);
  });
}

}  // namespace halation::compiler
