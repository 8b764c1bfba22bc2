// Takes a window one axis at a time, where its weights are a column times a row.
//
//   sum(j in -2..2, i in -2..2: w[j] * w[i] * a[y + j, x + i])
//
// gains a stage of the sums along one axis, and becomes a sum of those along the other. A minimum
// or maximum goes the same way, and so do windows of three axes.
#include "compiler/planner/rewrites/separate.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/rewrites/factors.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/slides.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {
namespace {

// The CPU takes x last: the passes before it read whole vectors, and need no margins. CUDA takes y
// last, as its threads then write neighbouring elements.
std::vector<int> in_order_of_passes(const PlannedGraph& graph, Value term,
                                    std::vector<int> variables) {
  std::map<int, int> from_last;
  for (const Value node : nodes_under({term})) {
    if (node->op != Op::read || is_small(graph, graph.arrays[node->array()])) continue;
    const int dense = graph.dense_position(node->array());
    for (int position = 0; const Value index : node->operands) {
      for (const int variable : index->variables) from_last.emplace(variable, dense - position);
      ++position;
    }
  }
  std::ranges::stable_sort(variables, std::greater(), [&](int variable) {
    const int place = from_last[variable];
    return graph.on_cuda && place >= 0 && place < 2 ? 1 - place : place;
  });
  return variables;
}

Value peeled(PlannedGraph& graph, const Array& parent, Op op, Value term,
             std::vector<int> variables, int variable, const LineOf& line_of) {
  std::erase(variables, variable);
  std::optional<Factors> factors = Factors{{{term}}, {}};
  if (op == Op::add) factors = factors_of(graph, parent, term, variable, variables);
  if (!factors || factors->inner.empty()) return nullptr;
  const Value inner = product_of(graph, factors->inner);
  // The sum of a line's magnitudes must fit too.
  if (op == Op::add && magnitudes(inner->range).high * graph.count(variable) >= (Wide{1} << 62))
    return nullptr;
  const Value read = from_stage(graph, parent, "lines", line_of(variable, inner), variables);
  if (read == nullptr) return nullptr;
  factors->outer.push_back({read});
  return product_of(graph, factors->outer);
}

Value separated(PlannedGraph& graph, const Array& parent, Value window) {
  if (!is_window(graph, window) || is_weight(graph, window)) return window;
  Node rest = *window;
  Reduction& own = std::get<Reduction>(rest.attribute);
  const Value term = without_one_pass(
      graph, parent, own.op, window->operands[0], own.bound, [&](int variable, Value inner) {
        return graph.make(reduction_with_range(graph, own.op, {variable}, inner));
      });
  if (term == nullptr) return window;
  rest.operands = {term};
  return separated(graph, parent, graph.make(rest));
}

}  // namespace

Value without_one_pass(PlannedGraph& graph, const Array& parent, Op op, Value term,
                       std::vector<int>& variables, const LineOf& line_of) {
  if (variables.size() < 2 || op == Op::multiply) return nullptr;
  for (const int variable : in_order_of_passes(graph, term, variables)) {
    if (const Value rest = peeled(graph, parent, op, term, variables, variable, line_of)) {
      note(graph, parent, "its window is taken one axis at a time");
      std::erase(variables, variable);
      return rest;
    }
  }
  return nullptr;
}

void separate_windows(PlannedGraph& graph) {
  rewrite_reductions(
      graph, [&](const Array& parent, Value node) { return separated(graph, parent, node); });
}

}  // namespace halation::compiler
