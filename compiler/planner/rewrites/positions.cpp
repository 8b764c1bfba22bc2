// Finds an argmin or argmax in one loop. The checker writes it as two,
//
//   min(d: select(cost[d] == min(d: cost[d]) or isnan(cost[d]), d, the last))
//
// which suits a reduction that threads share, and no other.
#include <algorithm>
#include <ranges>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/hoist.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

// The test that the checker makes of a term and its extreme.
Value is_found(Graph& graph, Value extreme) {
  const Value term = extreme->operands[0];
  const Value is_nan =
      graph.make(Op::equal, {graph.make(Op::equal, {term, term}), graph.integer(0)});
  return graph.make(Op::maximum, {graph.make(Op::equal, {term, extreme}), is_nan});
}

// With one variable, which counts the points.
Value flattened(Graph& graph, Node search) {
  std::vector<int>& bound = std::get<Reduction>(search.attribute).bound;
  const Wide count = points(graph, bound).low;
  const int point = graph.add_variable({none, {0, count - 1}});
  Replacements indices;
  Value rest = graph.variable(point);
  for (const int variable : std::views::reverse(bound)) {
    const Value length = graph.integer(graph.count(variable));
    indices[graph.variable(variable)] =
        graph.make(Op::add, {graph.make(Op::modulo, {rest, length}),
                             graph.integer(graph.variables[variable].range.low)});
    rest = graph.make(Op::floor_divide, {rest, length});
  }
  search.operands = {replaced(graph, search.operands[0], indices), graph.variable(point)};
  bound = {point};
  return graph.make(search);
}

Value search_in(PlannedGraph& graph, Value node) {
  const Value choice = node->operands[0];
  if (node->reduction().op != Op::minimum || choice->op != Op::select) return nullptr;
  const Value test = choice->operands[0], position = choice->operands[1];
  const Value equal = test->op == Op::maximum ? test->operands[0] : test;
  if (equal->op != Op::equal || !choice->operands[2]->equals(position->range.high)) return nullptr;
  const Value extreme = equal->operands[1];
  if (extreme->op != Op::reduce || extreme->operands.size() > 1 ||
      extreme->bound() != node->bound() || test != is_found(graph, extreme) ||
      (extreme->reduction().op != Op::minimum && extreme->reduction().op != Op::maximum) ||
      is_shared(graph, extreme)) {
    return nullptr;
  }
  const Node search{Op::reduce, {extreme->operands[0], position}, extreme->attribute};
  const std::vector<int> bound = node->bound();
  if (bound.size() == 1) return position == graph.variable(bound[0]) ? graph.make(search) : nullptr;

  // Only the checker's own position is the point's number. A user's formula could have another.
  const Range count = points(graph, bound);
  if (count.size() > 1 || count.high > limits::window) return nullptr;
  const std::vector<Value> numbers = values_of(graph, position, bound);
  for (Wide number = 0; const Value each : numbers) {
    if (!each->equals(number++)) return nullptr;
  }
  return numbers.empty() ? nullptr : flattened(graph, search);
}

}  // namespace

void find_positions(PlannedGraph& graph) {
  rewrite_reductions(graph, [&](const Array& parent, Value node) {
    const Value search = search_in(graph, node);
    if (search != nullptr) note(graph, parent, "an extreme and its position are found in one loop");
    return search;
  });
}

}  // namespace halation::compiler
