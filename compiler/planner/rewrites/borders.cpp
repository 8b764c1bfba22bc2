// Drops a border that no index can meet.
//
//   axis u = x - i + 1
//   out[u] = sum(i: g[u + i] * t[i])
//
// u + i is at most x - 1 whatever the extents are, and so is extent(x) - 1 - x. A test that a whole
// window is inside is made at its corners alone.
#include <algorithm>

#include "compiler/ir/linear.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {
namespace {

Value extent_of(Graph& graph, int axis) {
  return graph.make(Op::extent, {}, AxisId{axis});
}

void add_multiple(Linear& sum, const Linear& other, Wide factor) {
  for (const auto& [part, own] : other.terms) sum.add(part, own * factor);
  sum.constant += other.constant * factor;
}

// Whether a sum of indices and extents is 0 or more wherever those indices exist.
bool is_never_negative(Graph& graph, const Linear& sum) {
  Linear least{{}, sum.constant};
  std::set<Value> filled;  // extents of at least 1
  for (const auto& [part, factor] : sum.terms) {
    const int axis = part->op == Op::variable ? graph.variables[part->variable()].axis : none;
    if (axis != none) filled.insert(extent_of(graph, axis));
    if (axis == none || factor > 0) {
      least.add(part, factor);
      continue;
    }
    // An axis that has an index is as long as its formula says.
    Value derived = graph.axes[axis].derived;
    // The plan may know an extent that the source did not.
    if (derived != nullptr) {
      derived = rewritten_from_top(graph, derived, [&](Value node) {
        return node->op == Op::extent ? extent_of(graph, node->axis()) : nullptr;
      });
    }
    const bool divides = derived != nullptr && derived->op == Op::floor_divide &&
                         derived->operands[1]->is_constant() &&
                         derived->operands[1]->range.low > 0 &&
                         factor % derived->operands[1]->range.low == 0;
    if (divides) {
      add_multiple(least, linear(derived->operands[0]), factor / derived->operands[1]->range.low);
    } else {
      add_multiple(least, linear(derived != nullptr ? derived : extent_of(graph, axis)), factor);
    }
    least.constant -= factor;
  }
  Wide low = least.range().low;
  for (const auto& [part, factor] : least.terms)
    low += factor > 0 && filled.contains(part) && part->range.low == 0 ? factor : 0;
  return low >= 0;
}

bool is_inside(Graph& graph, Value index, int axis) {
  const Linear sum = linear(index);
  Linear room = linear(extent_of(graph, axis));
  add_multiple(room, sum, -1);
  --room.constant;
  return is_never_negative(graph, sum) && is_never_negative(graph, room);
}

// The least of tests that indices are inside, each of which moves evenly with the window.
Value at_corners(Graph& graph, Value window) {
  if (!is_window(graph, window) || window->reduction().op != Op::minimum) return nullptr;
  const auto is_test = [](Value node) { return node->op != Op::minimum; };
  Value all = window->operands[0];
  for (const int variable : window->bound()) {
    const Value own = graph.variable(variable);
    for (const Value test : nodes_under({all}, is_test)) {
      if (!is_test(test) || !test->variables.contains(variable)) continue;
      const auto is_even = [&](const Linear::Term& term) {
        return term.part == own || !term.part->variables.contains(variable);
      };
      if (test->op != Op::inside || !std::ranges::all_of(linear(test->operands[0]).terms, is_even))
        return nullptr;
    }
    const auto at = [&](Wide end) { return replaced(graph, all, {{own, graph.integer(end)}}); };
    all = graph.make(Op::minimum, {at(own->range.low), at(own->range.high)});
  }
  return all;
}

}  // namespace

void drop_borders(PlannedGraph& graph) {
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) -> Value {
    if (node->op == Op::reduce) return at_corners(graph, node);
    if ((node->op != Op::border && node->op != Op::inside) ||
        !is_inside(graph, node->operands[0], node->axis())) {
      return nullptr;
    }
    return node->op == Op::border ? node->operands[0] : graph.integer(1);
  });
}

}  // namespace halation::compiler
