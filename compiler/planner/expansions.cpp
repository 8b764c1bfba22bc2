#include "compiler/planner/expansions.h"

#include <bit>
#include <limits>

#include "compiler/ir/rewrite.h"
#include "contract/sorting_network.h"

namespace halation::compiler {
namespace {

Value rounded_quotient(Graph& graph, Value dividend, Value divisor) {
  const auto apply = [&](Op op, Value a, Value b) { return graph.make(op, {a, b}); };
  const Value quotient = apply(Op::floor_divide, dividend, divisor);
  const Value odd = apply(Op::modulo, quotient, graph.integer(2));
  const Wide by = divisor->range.low;
  if (divisor->is_constant() && by > 0 &&
      range_of(HALATION_I64).contains(dividend->range + Range{0, by})) {
    // Just under a half is added, and an odd quotient makes up the rest. An odd divisor has no
    // ties.
    const Value raised = apply(Op::add, dividend, graph.integer((by - 1) / 2));
    return apply(Op::floor_divide, by % 2 == 0 ? apply(Op::add, raised, odd) : raised, divisor);
  }
  const Value behind = graph.make(Op::abs, {apply(Op::modulo, dividend, divisor)});
  const Value ahead =
      graph.make(Op::abs, {apply(Op::subtract, graph.make(Op::abs, {divisor}), behind)});
  const Value up = apply(Op::maximum, apply(Op::less, ahead, behind),
                         apply(Op::minimum, apply(Op::equal, ahead, behind), odd));
  return apply(Op::add, quotient, up);
}

// Whether f32 rounds it rightly. A quotient that is no tie lies further from one than the error of
// a division, or of a product with the reciprocal. That product is exact for a power of two, and an
// odd divisor has no ties.
bool rounds_in_f32(const PlannedGraph& graph, Value dividend, Value divisor) {
  constexpr Range short_numbers{1 - (1 << 23), (1 << 23) - 1};
  if (!dividend->reads || !short_numbers.contains(hull(dividend->range, divisor->range)))
    return false;
  const auto by = static_cast<uint32_t>(divisor->range.low);
  return !divisor->is_constant() ||
         (graph.on_cuda && dividend->range.low >= 0 && divisor->range.low > 0 &&
          (by % 2 == 1 || std::has_single_bit(by)));
}

}  // namespace

Value expanded(PlannedGraph& graph, Value node) {
  if (node->op == Op::rounded_divide) {
    if (rounds_in_f32(graph, node->operands[0], node->operands[1])) return node;
    return graph.within(rounded_quotient(graph, node->operands[0], node->operands[1]), node->range);
  }
  if (node->op != Op::ranked) return node;
  if (node->is_integer()) {
    const auto picking = [&](Op op) {
      return [&graph, op](Value a, Value b) { return graph.make(op, {a, b}); };
    };
    return sorted_by_network(node->operands, picking(Op::minimum),
                             picking(Op::maximum))[node->rank()];
  }
  // Each float is tested for NaN once, and not at each step of the network.
  const auto smaller = [&](Value a, Value b) {
    return graph.make(Op::select, {graph.make(Op::less, {a, b}), a, b});
  };
  const auto larger = [&](Value a, Value b) {
    return graph.make(Op::select, {graph.make(Op::less, {b, a}), a, b});
  };
  std::vector<Value> are_numbers;
  are_numbers.reserve(node->operands.size());
  for (const Value operand : node->operands)
    are_numbers.push_back(graph.make(Op::equal, {operand, operand}));
  return graph.make(Op::select, {combined(graph, Op::minimum, are_numbers),
                                 sorted_by_network(node->operands, smaller, larger)[node->rank()],
                                 graph.real(std::numeric_limits<double>::quiet_NaN(), node->kind)});
}

std::vector<Value> joined_terms(Graph& graph, Op op, const std::vector<Value>& first,
                                const std::vector<Value>& second) {
  const Value a = first[0], b = second[0];
  if (first.size() == 1) return {graph.make(op, {a, b})};
  // The first NaN wins, as the first extreme does.
  const auto is_number = [&](Value value) { return graph.make(Op::equal, {value, value}); };
  const Value wins = graph.make(
      Op::maximum, {op == Op::minimum ? graph.make(Op::less, {b, a}) : graph.make(Op::less, {a, b}),
                    graph.make(Op::less, {is_number(b), is_number(a)})});
  return {graph.make(op, {a, b}), graph.make(Op::select, {wins, second[1], first[1]})};
}

}  // namespace halation::compiler
