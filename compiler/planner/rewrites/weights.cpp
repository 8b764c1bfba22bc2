// Computes a window's weights once, and not for each element.
//
//   sum(i in -12..12: exp(-i * i / (2 * s * s)) * a[x + i])
//
// reads them from a table where s is a const, and else from a small stage that each call computes.
#include "compiler/planner/rewrites/weights.h"

#include <algorithm>

#include "compiler/ir/cost.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::rewrites;

// The node itself where nothing under it needs a look, and null where something may.
Value tabulated(PlannedGraph& graph, const Array& parent, Value node) {
  if (node->operands.empty() || !is_weight(graph, node)) return nullptr;
  if (const Value sum = folded_reduction(graph, node)) return sum;
  const std::vector<int> variables(node->variables.begin(), node->variables.end());
  const double work = cost_of(graph, {node}).work;
  if (work < tuned::min_table_work) return node;
  if (points(graph, variables).high > tuned::max_weights) return nullptr;
  if (const std::vector<Value> entries = values_of(graph, node, variables); !entries.empty()) {
    note(graph, parent, "its weights are worked out while compiling");
    return tabled(graph, parent, entries, variables);
  }
  // What has no variable leaves the loops anyway, unless it is one.
  const bool loops =
      !variables.empty() || std::ranges::count(nodes_under({node}), Op::reduce, &Node::op) > 0;
  if (!loops || work < tuned::min_stage_work) return nullptr;
  note(graph, parent, "its weights are computed once in a call");
  return staged(graph, parent, "weights", node);
}

}  // namespace

Value with_tabulated_weights(PlannedGraph& graph, const Array& parent, Value formula) {
  return rewritten_from_top(graph, formula,
                            [&](Value node) { return tabulated(graph, parent, node); });
}

void tabulate_weights(PlannedGraph& graph) {
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    if (array.is<Map>() && is_small(graph, array) && is_weight(graph, array.as<Map>().body))
      continue;
    array.change_formulas(
        [&](Value formula) { return with_tabulated_weights(graph, array, formula); });
  }
}

}  // namespace halation::compiler
