#include "compiler/ir/constant_folding.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/float_functions.h"
#include "compiler/ir/order_keys.h"
#include "contract/rounding.h"

namespace halation::compiler {
namespace {

double real_result(Op op, double a, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::minimum: return a < b || std::isnan(a) ? a : b;
    case Op::maximum: return a > b || std::isnan(a) ? a : b;
    case Op::remainder: return std::fmod(a, b);
    default: return float_function(op)->of_constants(a, b);
  }
}

Value constant_cast(Graph& graph, Value value, halation_type type) {
  if (!is_integer(type)) {
    return graph.real(contract::stored_value(contract::stored_bits(value->number(), type), type),
                      kind_of(type));
  }
  if (value->is_integer()) return nullptr;  // its range says it all
  const double bounded = std::isnan(value->real) ? 0 : std::clamp(value->real, -0x1p65, 0x1p65);
  const Range range = range_of(type);
  return graph.integer(
      std::clamp(static_cast<Wide>(std::nearbyint(bounded)), range.low, range.high));
}

Value table_entry(Graph& graph, const Node& read) {
  const Array& table = graph.arrays[read.array()];
  if (!table.is<Table>()) return nullptr;
  Wide offset = 0;
  for (size_t axis = 0; axis < table.axes.size(); ++axis) {
    offset = (offset * graph.axes[table.axes[axis]].fixed) + read.operands[axis]->range.low;
  }
  return graph.convert(table.as<Table>().entries.at(static_cast<size_t>(offset)),
                       kind_of(table.type));
}

Wide bordered(Wide index, Wide extent, halation_border mode) {
  if (mode == HALATION_BORDER_EDGE) return std::clamp<Wide>(index, 0, extent - 1);
  if (mode == HALATION_BORDER_WRAP) return modulo(index, extent);
  const Wide mirror = mode == HALATION_BORDER_SYMMETRIC ? (2 * extent) - 1 : (2 * extent) - 2;
  const Wide phase = modulo(index, mode == HALATION_BORDER_SYMMETRIC ? mirror + 1 : mirror);
  return std::min(phase, mirror - phase);
}

// Integer arithmetic is left to the ranges, which for constants are single values.
Value of_constants(Graph& graph, const Node& node) {
  const Value a = node.operands.front();
  const Value b = node.operands.back();
  switch (node.op) {
    case Op::read: return table_entry(graph, node);
    case Op::temporary:
    case Op::ranked:
    case Op::select:
    case Op::multiply_add:
    case Op::reduce: return nullptr;
    case Op::convert: return graph.real(a->number(), node.kind);
    case Op::order_key: return graph.integer(order_key_of(a->real, a->kind));
    case Op::from_key: return graph.real(number_with_key(a->range.low, node.kind), node.kind);
    case Op::cast: return constant_cast(graph, a, node.type());
    case Op::border: {
      const int64_t extent = graph.axes[node.axis()].fixed;
      return extent > 0 ? graph.integer(bordered(a->range.low, extent, node.mode())) : nullptr;
    }
    default: break;
  }
  if (a->is_integer()) return nullptr;
  if (node.op == Op::less) return graph.integer(a->real < b->real);
  if (node.op == Op::less_equal) return graph.integer(a->real <= b->real);
  if (node.op == Op::equal) return graph.integer(a->real == b->real);
  return graph.real(real_result(node.op, a->real, b->real), a->kind);
}

bool is_on_axis(const Graph& graph, Value index, int axis) {
  if (index->op == Op::variable && graph.variables[index->variable()].axis == axis) return true;
  if (index->op == Op::border && index->axis() == axis) return true;
  return Range{0, graph.axes[axis].fixed - 1}.contains(index->range);
}

// An offset is always one constant, added last, so that x + 1 - 1 is x.
Value integer_sum(Graph& graph, Value a, Value b) {
  const auto has_offset = [](Value sum) {
    return sum->op == Op::add && sum->operands[1]->is_constant();
  };
  if (b->equals(0)) return a;
  if (a->is_constant() && !b->is_constant()) return graph.make(Op::add, {b, a});
  if (has_offset(a) && b->is_constant()) {
    const Wide offset = a->operands[1]->range.low + b->range.low;
    if (!range_of(HALATION_I32).contains({offset, offset})) return nullptr;
    return graph.make(Op::add, {a->operands[0], graph.integer(offset)});
  }
  return nullptr;
}

// A sum adds `-1 * b` by subtracting b.
Value negated(Value value) {
  const bool is_negation = value->op == Op::multiply && value->operands[1]->is_constant() &&
                           value->operands[1]->number() == -1;
  return is_negation ? value->operands[0] : nullptr;
}

}  // namespace

Value constant_folded(Graph& graph, const Node& node) {
  if (node.operands.empty()) return nullptr;
  const Value a = node.operands.front();
  const Value b = node.operands.back();
  if (node.op == Op::convert && a->kind == node.kind) return a;
  if (std::ranges::all_of(node.operands, &Node::is_constant)) {
    if (const Value constant = of_constants(graph, node)) return constant;
  }
  const bool integers = a->is_integer();
  switch (node.op) {
    case Op::border: return is_on_axis(graph, a, node.axis()) ? a : nullptr;
    case Op::inside: return is_on_axis(graph, a, node.axis()) ? graph.integer(1) : nullptr;
    case Op::add:
      if (negated(b) != nullptr) return graph.make(Op::subtract, {a, negated(b)});
      if (negated(a) != nullptr) return graph.make(Op::subtract, {b, negated(a)});
      return integers ? integer_sum(graph, a, b) : nullptr;
    case Op::subtract:
      if (!integers || !b->is_constant() || !range_of(HALATION_I32).contains(b->range)) break;
      return graph.make(Op::add, {a, graph.integer(-b->range.low)});
    case Op::multiply:
      if (a->is_constant() && !b->is_constant()) return graph.make(Op::multiply, {b, a});
      [[fallthrough]];
    case Op::divide:
    case Op::floor_divide:
    case Op::rounded_divide: return b->is_constant() && b->number() == 1 ? a : nullptr;
    case Op::modulo: return Range{0, b->range.low - 1}.contains(a->range) ? a : nullptr;
    case Op::minimum:
    case Op::maximum:
      if (a == b) return a;
      if (integers && a->range.high <= b->range.low) return node.op == Op::minimum ? a : b;
      if (integers && b->range.high <= a->range.low) return node.op == Op::minimum ? b : a;
      break;
    case Op::bit_or:
    case Op::bit_xor:
    case Op::shift_left:
    case Op::shift_right: return b->equals(0) ? a : nullptr;
    case Op::abs: return integers && a->range.low >= 0 ? a : nullptr;
    case Op::equal: return integers && a == b ? graph.integer(1) : nullptr;
    case Op::select:
      if (a->is_constant() || node.operands[1] == b) return a->equals(0) ? b : node.operands[1];
      break;
    case Op::within: return node.range.contains(a->range) || a->is_constant() ? a : nullptr;
    case Op::wrap: return range_of(HALATION_I64).contains(a->range) ? a : nullptr;
    case Op::cast: {
      const auto type = node.type();
      const bool fits =
          integers ? is_integer(type) && range_of(type).contains(a->range) : type == type_of(a);
      return fits ? a : nullptr;
    }
    default: break;
  }
  return nullptr;
}

}  // namespace halation::compiler
