#include "compiler/ir/typing.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/syntax/limits.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

Range extents(const Graph& graph, int axis) {
  const int64_t fixed = graph.axes[axis].fixed;
  if (fixed > 0) return {fixed, fixed};
  return {0, graph.variables[graph.axes[axis].variable].range.high + 1};
}

// Collects the axes of a product of extents, and says whether it is one.
bool is_size(const Node& node, std::vector<int>& axes) {
  if (node.op == Op::extent) axes.push_back(node.axis());
  const auto factor_is = [&](Value factor) { return is_size(*factor, axes); };
  return node.op == Op::extent || (node.op == Op::multiply && axes.size() < limits::rank &&
                                   std::ranges::all_of(node.operands, factor_is));
}

bool counts_elements(const Graph& graph, const Node& product) {
  std::vector<int> axes;
  if (!is_size(product, axes)) return false;
  std::ranges::sort(axes);
  return std::ranges::any_of(graph.arrays, [&](const Array& array) {
    return std::ranges::includes(std::set(array.axes.begin(), array.axes.end()), axes);
  });
}

Range product_range(const Graph& graph, const Node& node) {
  const Value first = node.operands[0];
  if (first == node.operands[1]) return magnitudes(first->range) * magnitudes(first->range);
  Range range = first->range * node.operands[1]->range;
  if (counts_elements(graph, node)) range.high = std::min<Wide>(range.high, limits::elements);
  return range;
}

Range test_range(bool always, bool never) {
  return {always ? 1 : 0, never ? 0 : 1};
}

Range bitwise_range(Op op, const Range& a, const Range& b) {
  if (a.size() == 1 && b.size() == 1) {
    const Wide only = op == Op::bit_and  ? a.low & b.low
                      : op == Op::bit_or ? a.low | b.low
                                         : a.low ^ b.low;
    return {only, only};
  }
  if (op == Op::bit_and && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : saturated, b.low >= 0 ? b.high : saturated)};
  const Range both = hull(a, b);
  Wide power = 1;
  while (both.high >= power || both.low < -power) power *= 2;
  return {both.low < 0 ? -power : 0, power - 1};
}

Range powers_of_two(const Range& counts) {
  const auto power = [](Wide count) { return Wide{1} << std::clamp<Wide>(count, 0, 64); };
  return {power(counts.low), power(counts.high)};
}

Range counts_of_ones(const Range& a) {
  const auto most = static_cast<uint64_t>(a.high);
  if (a.size() == 1) return {std::popcount(most), std::popcount(most)};
  return {0, static_cast<Wide>(std::bit_width(most))};
}

// Of a float that a test of its size keeps from being larger, or NaN. Otherwise infinite.
double largest_of(Value real) {
  if (real->op == Op::floor || real->op == Op::round)
    return std::ceil(largest_of(real->operands[0]));
  if (real->op != Op::select) return HUGE_VAL;
  const Value test = real->operands[0], other = real->operands[2];
  const bool is_bounded =
      (test->op == Op::less || test->op == Op::less_equal) && test->operands[0]->op == Op::abs &&
      test->operands[0]->operands[0] == real->operands[1] && test->operands[1]->is_constant() &&
      other->is_constant() && std::isfinite(other->real + test->operands[1]->real);
  // An f32 may round either constant up.
  return is_bounded ? std::max(test->operands[1]->real, std::abs(other->real)) * (1 + 0x1p-23)
                    : HUGE_VAL;
}

Range integer_range(const Graph& graph, const Node& node) {
  const Value first = node.operands.empty() ? nullptr : node.operands.front();
  const bool of_integers = first != nullptr && first->is_integer();
  const Range a = first != nullptr ? first->range : Range{};
  const Range b = first != nullptr ? node.operands.back()->range : Range{};
  switch (node.op) {
    case Op::variable: return graph.variables[node.variable()].range;
    case Op::param: return graph.params[node.param()].range;
    case Op::extent: return extents(graph, node.axis());
    case Op::read: return graph.arrays[node.array()].range;
    case Op::border: return {0, extents(graph, node.axis()).high - 1};
    case Op::inside:
      return test_range(false, a.high < 0 || a.low >= extents(graph, node.axis()).high);
    case Op::unbounded: return a + Range{-(1 << 24), 1 << 24};
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return product_range(graph, node);
    case Op::floor_divide: return quotients(a, b, floor_divide);
    case Op::rounded_divide: return quotients(a, b, rounded_divide);
    case Op::modulo: return remainders(a, b);
    case Op::minimum: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::maximum: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::abs: return magnitudes(a);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: return bitwise_range(node.op, a, b);
    case Op::shift_left: return a * powers_of_two(b);
    case Op::shift_right: return quotients(a, powers_of_two(b), floor_divide);
    case Op::popcount: return counts_of_ones(a);
    case Op::order_key:
      return range_of(first != nullptr && first->kind == Kind::f64 ? HALATION_I64 : HALATION_I32);
    case Op::less: return test_range(of_integers && a.high < b.low, of_integers && a.low >= b.high);
    case Op::less_equal:
      return test_range(of_integers && a.high <= b.low, of_integers && a.low > b.high);
    case Op::equal: return test_range(false, of_integers && (a.high < b.low || a.low > b.high));
    case Op::select: return hull(node.operands[1]->range, b);
    case Op::wrap: return wrapped(a);
    case Op::ranked: {
      Range all = a;
      for (const Value operand : node.operands) all = hull(all, operand->range);
      return all;
    }
    case Op::cast: {
      const Range type = range_of(node.type());
      if (!of_integers) {
        const double most = std::ceil(largest_of(first));
        const auto end = static_cast<Wide>(std::min(most, 0x1p64));
        return intersection(type, {-end, end});
      }
      return {std::clamp(a.low, type.low, type.high), std::clamp(a.high, type.low, type.high)};
    }
    case Op::reduce: {
      if (node.operands.size() > 1) return node.reduction().op == Op::ranked ? a : b;
      Range all = reduced_range(node.reduction().op, a, points(graph, node.bound()));
      // All of i64 is the range of what wraps, which says nothing of the whole value.
      if (node.range.size() > 1 && node.range != range_of(HALATION_I64)) {
        all = intersection(all, node.range);
      }
      const auto is_axis = [&](int variable) { return graph.variables[variable].axis != none; };
      const bool is_extreme =
          node.reduction().op == Op::minimum || node.reduction().op == Op::maximum;
      if (is_extreme || std::ranges::none_of(node.bound(), is_axis)) return all;
      // The partial results of whole axes are joined in i64.
      if (wrapped(all) != all && !graph.wraps) throw Overflow();
      return wrapped(all);
    }
    default: return node.range;
  }
}

Kind kind_from_operands(const Graph& graph, const Node& node) {
  switch (node.op) {
    case Op::constant:
    case Op::temporary:
    case Op::from_key:
    case Op::convert: return node.kind;
    case Op::reduce:
      return (node.reduction().op == Op::ranked ? node.operands[0] : node.operands.back())->kind;
    case Op::param: return kind_of(graph.params[node.param()].type);
    case Op::read: return kind_of(graph.arrays[node.array()].type);
    case Op::cast: return kind_of(node.type());
    case Op::variable:
    case Op::extent:
    case Op::order_key:
    case Op::less:
    case Op::less_equal:
    case Op::equal: return Kind::integer;
    default: return node.operands.back()->kind;
  }
}

// These need lanes that hold their operands and their result at once.
bool needs_common_lanes(Op op) {
  return (op >= Op::floor_divide && op <= Op::equal && op != Op::abs) ||
         (op >= Op::bit_and && op <= Op::shift_right);
}

}  // namespace

void infer_type(const Graph& graph, Node& node) {
  node.kind = kind_from_operands(graph, node);
  node.range = node.is_integer() ? integer_range(graph, node) : Range{};
  Range lanes = node.range;
  if (needs_common_lanes(node.op) && node.range.size() > 1) {
    for (const Value operand : node.operands) lanes = hull(lanes, operand->range);
  }
  if (narrowest_type(lanes)) return;
  if (!graph.wraps) throw Overflow();
  node.range = wrapped(node.range);
}

Range reduced_range(Op op, const Range& term, const Range& count) {
  if (op == Op::add) return term * count;
  if (op != Op::multiply) return term;
  // After so many factors, a product either has its final range or is past 64 bits.
  constexpr int enough = 66;
  Range power{1, 1};
  Range all = power;
  for (int factors = 0; factors < std::min<Wide>(count.high, enough); ++factors) {
    power = power * term;
    all = hull(all, power);
  }
  return all;
}

Range points(const Graph& graph, const std::vector<int>& variables) {
  Range along_axes{1, 1};
  Range in_ranges{1, 1};
  for (const int variable : variables) {
    const auto& [axis, range] = graph.variables[variable];
    if (axis == none) {
      in_ranges = in_ranges * Range{range.size(), range.size()};
    } else {
      along_axes = along_axes * extents(graph, axis);
    }
  }
  along_axes.high = std::max(along_axes.low, std::min<Wide>(along_axes.high, limits::elements));
  return along_axes * in_ranges;
}

Range wrapped(const Range& range) {
  return range_of(HALATION_I64).contains(range) ? range : range_of(HALATION_I64);
}

}  // namespace halation::compiler
