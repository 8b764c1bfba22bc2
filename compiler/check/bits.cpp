#include "compiler/check/bits.h"

#include "compiler/check/numbers.h"
#include "compiler/check/products.h"
#include "compiler/ir/rewrite.h"

namespace halation::compiler {
namespace {

constexpr Range word_counts{0, 64};

// Limbs are in two's complement too, so each pair is taken alone.
Limbs bitwise(Graph& graph, Op op, const Limbs& a, const Limbs& b) {
  if (a.size() == 1 && b.size() == 1) {
    if (const Value node = if_it_fits([&] { return graph.make(op, {a[0], b[0]}); })) return {node};
  }
  const Integers integers(graph);
  const Limbs others = integers.digits(b, integers.digits(a).size());
  Limbs all = integers.digits(a, others.size());
  for (size_t place = 0; place < all.size(); ++place)
    all[place] = graph.make(op, {all[place], others[place]});
  return integers.apply(Op::add, all, integers.constant(0));
}

Limbs power_of_two(Graph& graph, Value count) {
  if (count->range.high >= static_cast<Wide>(limits::integer_bits)) throw Overflow();
  const auto make = [&](Op op, Value a, Wide b) { return graph.make(op, {a, graph.integer(b)}); };
  const Value digit =
      graph.make(Op::shift_left, {graph.integer(1), make(Op::modulo, count, limb_bits)});
  Limbs all;
  for (Wide place = 0; place <= count->range.high / limb_bits; ++place) {
    const Value is_here = make(Op::equal, make(Op::floor_divide, count, limb_bits), place);
    all.push_back(graph.make(Op::select, {is_here, digit, graph.integer(0)}));
  }
  const Integers integers(graph);
  return integers.apply(Op::add, all, integers.constant(0));
}

Limbs shifted(Graph& graph, bool is_left, const Limbs& a, const Typed& given, Span span) {
  const Integers integers(graph);
  if (bounds(given.limbs).high < 0) reject(span, "this count is negative; shift the other way");
  const Range allowed{0, is_left ? word_counts.high : saturated / 4};
  const Range own = intersection(allowed, bounds(given.limbs));
  const Limbs asked = own.size() > 0 ? refusing_outside(graph, given, own).limbs : given.limbs;
  // Any more shifts every bit out, or is past the limit.
  const auto most = is_left        ? Wide{limits::integer_bits}
                    : a.size() > 1 ? Wide{limb_bits} * std::ssize(a)
                                   : word_counts.high;
  const Value count = integers.clamped(asked, {0, most})[0];
  // A constant is a factor, which the planner's sums and indices can see through.
  if (a.size() == 1 && !count->is_constant() && word_counts.contains(count->range)) {
    const Op op = is_left ? Op::shift_left : Op::shift_right;
    if (const Value node = if_it_fits([&] { return graph.make(op, {a[0], count}); })) return {node};
  }
  return integers.apply(is_left ? Op::multiply : Op::floor_divide, a, power_of_two(graph, count));
}

}  // namespace

bool is_bit_operator(const std::string& sign) {
  return sign == "&" || sign == "|" || sign == "^" || sign == "~" || sign == "<<" || sign == ">>";
}

Typed bit_operation(Graph& graph, const Syntax& syntax, const std::vector<Typed>& operands) {
  const std::string& sign = syntax.text;
  for (size_t place = 0; const Typed& operand : operands) {
    if (operand.estimate != nullptr) throw TooFewDigits();
    const Span span = syntax.parts[place++].span;
    if (operand.is_integer()) continue;
    reject(span, "'", sign, "' takes the bits of integers, and this is a float; ",
           sign == "^"                  ? "a power is pow(a, b)"
           : sign == "&" || sign == "|" ? "put each test in parentheses, as in (a < 1) & (b < 1)"
                                        : "round it with i32(a)");
  }
  const Integers integers(graph);
  const Limbs &a = operands.front().limbs, &b = operands.back().limbs;
  if (sign == "~") return integers.apply(Op::subtract, integers.constant(-1), a);
  if (sign.size() == 2) return shifted(graph, sign == "<<", a, b, syntax.parts[1].span);
  return bitwise(graph, sign == "&" ? Op::bit_and : sign == "|" ? Op::bit_or : Op::bit_xor, a, b);
}

Typed count_of_ones(Graph& graph, const Typed& integer) {
  if (integer.estimate != nullptr) throw TooFewDigits();
  Limbs counts = Integers(graph).abs(integer.limbs);
  for (Value& limb : counts) limb = graph.make(Op::popcount, {limb});
  return combined(graph, Op::add, counts);
}

}  // namespace halation::compiler
