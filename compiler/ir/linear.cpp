#include "compiler/ir/linear.h"

#include <algorithm>

namespace halation::compiler {
namespace {

// A formula may use its parts many times, and an index is short.
constexpr int max_steps = 64;
constexpr Range factors{-(1 << 20), 1 << 20};

void gather(Value value, Wide factor, Linear& sum, int& steps) {
  if (value->is_constant()) {
    sum.constant += factor * value->range.low;
    return;
  }
  // What may have wrapped is no longer its sum.
  const bool opens = ++steps < max_steps && magnitudes(value->range).high < (Wide{1} << 62);
  if (opens && (value->op == Op::add || value->op == Op::subtract)) {
    gather(value->operands[0], factor, sum, steps);
    gather(value->operands[1], value->op == Op::add ? factor : -factor, sum, steps);
  } else if (opens && value->op == Op::multiply && value->operands[1]->is_constant() &&
             factors.contains(value->operands[1]->range * Range{factor, factor})) {
    gather(value->operands[0], factor * value->operands[1]->range.low, sum, steps);
  } else {
    sum.add(value, factor);
  }
}

}  // namespace

void Linear::add(Value part, Wide factor) {
  auto found = std::ranges::find(terms, part, &Term::part);
  if (found == terms.end()) found = terms.insert(found, {part, 0});
  found->factor += factor;
  if (found->factor == 0) terms.erase(found);
}

Wide Linear::factor_of(Value part) const {
  const auto found = std::ranges::find(terms, part, &Term::part);
  return found == terms.end() ? 0 : found->factor;
}

Range Linear::range() const {
  Range all{constant, constant};
  for (const auto& [part, factor] : terms) all = all + (part->range * Range{factor, factor});
  return all;
}

Wide Linear::largest_part() const {
  Wide most = magnitudes(Range{constant, constant}).high;
  for (const auto& [part, factor] : terms)
    most += magnitudes(part->range * Range{factor, factor}).high;
  return most;
}

Linear linear(Value value) {
  Linear sum;
  int steps = 0;
  gather(value, 1, sum, steps);
  return sum;
}

Value value_of(Graph& graph, const Linear& sum) {
  Value all = graph.integer(0);
  for (const auto& [part, factor] : sum.terms)
    all = graph.make(Op::add, {all, graph.make(Op::multiply, {part, graph.integer(factor)})});
  return graph.make(Op::add, {all, graph.integer(sum.constant)});
}

bool is_index_of(const Graph& graph, Value value, int axis) {
  if (value->op == Op::unbounded) value = value->operands[0];
  return value->op == Op::variable && value->variable() == graph.axes[axis].variable;
}

Wide slope_along(const Graph& graph, Value value, int axis) {
  Wide slope = 0;
  if (axis == none) return slope;
  for (const auto& [part, factor] : linear(value).terms) {
    if (!part->variables.contains(graph.axes[axis].variable)) continue;
    if (!is_index_of(graph, part, axis)) return 0;
    slope += factor;
  }
  return slope;
}

}  // namespace halation::compiler
