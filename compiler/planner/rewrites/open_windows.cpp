// Takes a window one axis at a time, where its ends come with the call.
//
//   sum(j in -r..r, i in -r..r: w(j) * w(i) * a[y + j, x + i])
//
// gains a stage of the sums along y, and becomes a sum of those along x. The term is one read, or
// one read times factors that each have one variable. Costly weights become a stage too.
#include <algorithm>
#include <utility>

#include "compiler/ir/cost.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

void add_factors(Value value, std::vector<Value>& factors) {
  constexpr size_t most = 16;
  if (value->op != Op::multiply || factors.size() >= most) return factors.push_back(value);
  for (const Value operand : value->operands) add_factors(operand, factors);
}

// The term, with each costly part that is the same in every window read from a stage.
Value with_weights(PlannedGraph& graph, const Array& parent, Value term) {
  namespace tuned = tuning::pipeline::rewrites;
  return rewritten_from_top(graph, term, [&](Value node) -> Value {
    Wide entries = 1;
    for (const int variable : node->variables) {
      if (!graph.is_range(variable)) return nullptr;
      entries *= graph.variables[variable].range.size();
      if (entries > tuned::max_weights) return nullptr;
    }
    if (node->reads || node->is_integer()) return nullptr;
    if (node->variables.empty() || cost_of(graph, {node}).work < tuned::min_stage_work) return node;
    const Value read = staged(graph, parent, "weights", node);
    if (read == nullptr) return node;
    graph.kept_in_memory.insert(read->array());
    note(graph, parent, "its weights are computed once in a call");
    return read;
  });
}

// The window without its first variable, or null.
Value peeled(PlannedGraph& graph, const Array& parent, Value window) {
  const Op op = window->reduction().op;
  const int variable = window->bound()[0];
  Node rest = *window;
  std::vector<int>& others = std::get<Reduction>(rest.attribute).bound;
  others.erase(others.begin());
  const auto has_others = [&](Value value) {
    return std::ranges::any_of(others, [&](int other) { return value->variables.contains(other); });
  };
  std::vector<Value> factors, inner, outer;
  op == Op::add ? add_factors(window->operands[0], factors)
                : factors.push_back(window->operands[0]);
  std::map<int, Value> places;
  for (Value factor : factors) {
    if (!factor->variables.contains(variable)) {
      outer.push_back(factor);
      continue;
    }
    const Value read = factor->op == Op::convert ? factor->operands[0] : factor;
    if (read->op == Op::read && has_others(read) && places.empty()) {
      std::vector<Value> indices = read->operands;
      for (size_t position = 0; position < indices.size(); ++position) {
        const int axis = graph.arrays[read->array()].axes[position];
        if (!has_others(indices[position])) continue;
        if (indices[position]->variables.contains(variable)) return nullptr;
        places[axis] = std::exchange(indices[position], graph.index(axis));
      }
      factor = graph.convert(graph.make(Op::read, indices, read->attribute), factor->kind);
    }
    if (has_others(factor)) return nullptr;
    inner.push_back(factor);
  }
  // The new stage's own index must not be mistaken for the window's centre.
  for (const auto& [axis, index] : places) {
    const auto count_in = [own = graph.axes[axis].variable](Value factor) {
      const Value read = factor->op == Op::convert ? factor->operands[0] : factor;
      const auto has = [&](Value part) { return part->variables.contains(own); };
      return read->op == Op::read ? std::ranges::count_if(read->operands, has)
                                  : (has(read) ? 1 : 0);
    };
    int64_t uses = 0;
    for (const Value factor : inner) uses += count_in(factor);
    if (uses != 1) return nullptr;
  }
  if (places.empty()) return nullptr;
  const Value term = combined(graph, Op::multiply, inner);
  if (magnitudes(term->range).high * limits::window >= (Wide{1} << 62)) return nullptr;
  const Value lines = staged(graph, parent, "lines", graph.reduce(op, {variable}, term), places);
  if (lines == nullptr) return nullptr;
  outer.push_back(lines);
  rest.operands = {combined(graph, Op::multiply, outer)};
  return graph.make(rest);
}

}  // namespace

void separate_open_windows(PlannedGraph& graph) {
  const auto is_open = [&](Value window) {
    const auto is_range = [&](int variable) { return graph.is_range(variable); };
    return !is_window(graph, window) && std::ranges::all_of(window->bound(), is_range) &&
           window->operands.size() == 1 && window->reduction().op != Op::multiply;
  };
  rewrite_reductions(graph, [&](const Array& parent, Value window) {
    if (!is_open(window)) return window;
    while (window->op == Op::reduce && window->bound().size() > 1) {
      const Value rest = peeled(graph, parent, window);
      if (rest == nullptr) break;
      note(graph, parent, "its window is taken one axis at a time");
      window = rest;
    }
    return window;
  });
  rewrite_reductions(graph, [&](const Array& parent, Value window) {
    if (!is_open(window)) return window;
    Node weighted = *window;
    weighted.operands = {with_weights(graph, parent, window->operands[0])};
    return graph.make(weighted);
  });
}

}  // namespace halation::compiler
