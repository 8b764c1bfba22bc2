// Computes a function of an element once, for all the windows that hold it.
//
//   sum(i in -8..8: w[i + 8] * log(a[x + i]))
//
// gains a stage of log(a[x]). Placement inlines it again where a tile would not pay.
#include <algorithm>

#include "compiler/ir/cost.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/slides.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

namespace {

// A float of a - b, where the window moves a alone, is the difference of their floats: it is exact.
Value with_floats_apart(Graph& graph, Value node, const std::vector<int>& bound) {
  if (node->op != Op::convert || node->operands[0]->op != Op::subtract ||
      !node->operands[0]->is_integer())
    return nullptr;
  const Value a = node->operands[0]->operands[0], b = node->operands[0]->operands[1];
  const auto is_moved = [&](Value side) {
    return std::ranges::any_of(bound,
                               [&](int variable) { return side->variables.contains(variable); });
  };
  constexpr Range exact{-(1 << 23), 1 << 23};
  if (!a->reads || !b->reads || is_moved(a) == is_moved(b) ||
      !exact.contains(hull(a->range, b->range)))
    return nullptr;
  return graph.make(Op::subtract, {graph.convert(a, node->kind), graph.convert(b, node->kind)});
}

}  // namespace

void share_samples(PlannedGraph& graph) {
  rewrite_reductions(graph, [&](const Array& parent, Value window) -> Value {
    if (!is_window(graph, window)) return nullptr;
    const std::vector<int> bound = window->bound();
    const auto sampled = [&](Value node) -> Value {
      double taps = 1;
      for (const int variable : bound)
        taps *= node->variables.contains(variable) ? static_cast<double>(graph.count(variable)) : 1;
      const bool is_bordered_read = node->op == Op::select && !node->operands[0]->reads &&
                                    node->operands[1]->op == Op::read && !node->operands[2]->reads;
      if (taps == 1 || !node->reads || is_bordered_read || node->op == Op::reduce ||
          (node->op == Op::read && !is_look_up(graph, node))) {
        return node;
      }
      if ((taps - 1) * (cost_of(graph, {node}).work - 1) <= tuning::pipeline::placement::tile_work)
        return node;
      const Value read = from_stage(graph, parent, "sample", node, bound);
      if (read != nullptr) note(graph, parent, "its windows share what they compute of an element");
      return read;
    };
    return rebuilt(graph, window, [&](Value term) {
      term = rewritten_from_top(graph, term, [&](Value node) {
        // A power is better looked up by the integer.
        const bool stays = node->op == Op::pow || node->op == Op::reduce;
        return stays ? node : with_floats_apart(graph, node, bound);
      });
      return rewritten_from_top(graph, term, sampled);
    });
  });
}

}  // namespace halation::compiler
