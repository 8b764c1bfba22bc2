// Takes a window one axis at a time, where its weights are a column times a row.
//
//   sum(j in -2..2, i in -2..2: w[j] * w[i] * a[y + j, x + i])
//
// gains a stage of the sums along one axis, and becomes a sum of those along the other. A minimum
// or maximum goes the same way, and so do windows of three axes.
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
std::vector<int> in_order_of_passes(const PlannedGraph& graph, Value window) {
  std::map<int, int> from_last;
  for (const Value node : nodes_under(window->operands)) {
    if (node->op != Op::read || is_small(graph, graph.arrays[node->array()])) continue;
    const int dense = graph.dense_position(node->array());
    for (int position = 0; const Value index : node->operands) {
      for (const int variable : index->variables) from_last.emplace(variable, dense - position);
      ++position;
    }
  }
  std::vector<int> variables = window->bound();
  std::ranges::stable_sort(variables, std::greater(), [&](int variable) {
    const int place = from_last[variable];
    return graph.on_cuda && place >= 0 && place < 2 ? 1 - place : place;
  });
  return variables;
}

// The window without that variable, or null.
Value peeled(PlannedGraph& graph, const Array& parent, Value window, int variable) {
  const Op op = window->reduction().op;
  std::optional<Factors> factors = Factors{{{window->operands[0]}}, {}};
  if (op == Op::add) factors = factors_of(graph, parent, window, variable);
  if (!factors || factors->inner.empty()) return nullptr;
  const Value term = product_of(graph, factors->inner);
  // The sum of a line's magnitudes must fit too.
  if (op == Op::add && magnitudes(term->range).high * graph.count(variable) >= (Wide{1} << 62))
    return nullptr;
  Node rest = *window;
  std::vector<int>& others = std::get<Reduction>(rest.attribute).bound;
  std::erase(others, variable);
  const Value line = graph.make(reduction_with_range(graph, op, {variable}, term));
  const Value read = from_stage(graph, parent, "lines", line, others);
  if (read == nullptr) return nullptr;
  factors->outer.push_back({read});
  rest.operands = {product_of(graph, factors->outer)};
  return graph.make(rest);
}

Value separated(PlannedGraph& graph, const Array& parent, Value window) {
  if (!is_window(graph, window) || window->bound().size() < 2 ||
      window->reduction().op == Op::multiply || is_weight(graph, window)) {
    return window;
  }
  for (const int variable : in_order_of_passes(graph, window)) {
    if (const Value rest = peeled(graph, parent, window, variable)) {
      note(graph, parent, "its window is taken one axis at a time");
      return separated(graph, parent, rest);
    }
  }
  return window;
}

}  // namespace

void separate_windows(PlannedGraph& graph) {
  rewrite_reductions(
      graph, [&](const Array& parent, Value node) { return separated(graph, parent, node); });
}

}  // namespace halation::compiler
