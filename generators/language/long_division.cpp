// Division of integers past 64 bits. f64 estimates each digit of the quotient, and since a digit may
// be negative, the next one makes up for an estimate that was too large.
#include "generators/language/integers.h"

namespace halation::language {

// The divisor is never 0.
Integers::Division Integers::divided(const Limbs& a, const Limbs& b) const {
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

}  // namespace halation::language
