// Division of integers past 64 bits.
#include <ranges>

#include "compiler/check/integers.h"

namespace halation::compiler {

// By a positive divisor that leaves room in i64 for one limb more.
Integers::Division Integers::divided_by_short(const Limbs& a, Value divisor) const {
  Limbs quotient = digits(a);
  Value rest = graph_->integer(0);
  for (Value& limb : std::views::reverse(quotient)) {
    const Value part = make(Op::add, make(Op::multiply, rest, radix), limb);
    limb = make(Op::floor_divide, part, divisor);
    // The rest is less than the divisor, so each limb but the first is less than the radix.
    if (&limb != &quotient.back()) limb = graph_->within(limb, {0, radix - 1});
    rest = make(Op::modulo, part, divisor);
  }
  return {carried(quotient), {rest}};
}

// The divisor is never 0. f64 estimates each digit of the quotient, and since a digit may be
// negative, the next one makes up for an estimate that was too large.
Integers::Division Integers::divided(const Limbs& a, const Limbs& b) const {
  if (b.size() == 1 && Range{0, Wide{1} << (63 - limb_bits)}.contains(b[0]->range))
    return divided_by_short(a, graph_->within(b[0], {1, saturated}));
  const Value divisor = roughly(b);
  Limbs rest = a;
  Limbs quotient(digits(a).size());
  for (size_t place = quotient.size(); place-- > 0;) {
    quotient[place] = nearest_digit(
        make(Op::divide, roughly(rest), make(Op::multiply, divisor, place_value(place))));
    Limbs taken = digits(apply(Op::multiply, {quotient[place]}, b));
    taken.insert(taken.begin(), place, graph_->integer(0));
    Range left = bounds(b) * Range{-1, 1};
    for (size_t shift = 0; shift < place; ++shift) left = left * Range{radix, radix};
    rest = narrowed(apply(Op::subtract, rest, taken), left);
  }
  const Limbs zero = constant(0);
  const Value overshoots = graph_->make(
      Op::select,
      {compare(Op::less, b, zero), compare(Op::less, zero, rest), compare(Op::less, rest, zero)});
  return {apply(Op::subtract, carried(quotient), {overshoots}),
          apply(Op::add, rest, select(overshoots, b, zero))};
}

Limbs Integers::division(Op op, const Limbs& a, const Limbs& b) const {
  const Range dividends = bounds(a);
  const Range divisors = bounds(b);
  const Value by_zero = compare(Op::equal, b, constant(0));
  auto [quotient, remainder] = divided(a, select(by_zero, constant(1), b));
  if (op == Op::modulo) return narrowed(remainder, hull(divisors, {}));
  if (op == Op::rounded_divide) {
    const Limbs twice = apply(Op::multiply, abs(remainder), constant(2));
    const Value odd = make(Op::modulo, quotient[0], 2);
    quotient = apply(Op::add, quotient, {compare(Op::less, abs(b), apply(Op::add, twice, {odd}))});
  }
  quotient = select(by_zero, constant(0), quotient);
  if (is_known(dividends) && is_known(divisors)) {
    return narrowed(quotient, quotients(dividends, divisors,
                                        op == Op::floor_divide ? floor_divide : rounded_divide));
  }
  const bool is_natural = dividends.low >= 0 && divisors.low >= 0;
  return narrowed(quotient, is_natural ? Range{0, dividends.high} : dividends * Range{-1, 1});
}

}  // namespace halation::compiler
