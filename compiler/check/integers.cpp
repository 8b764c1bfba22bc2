#include "compiler/check/integers.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

constexpr Range top_limb{-radix, radix - 1};

Range shifted_down(Range range, size_t limbs) {
  for (Wide* end : {&range.low, &range.high}) {
    const bool is_open =
        end == &range.low ? !is_known(std::min<Wide>(*end, 0)) : !is_known(std::max<Wide>(*end, 0));
    for (size_t limb = 0; limb < limbs && !is_open; ++limb) *end = floor_divide(*end, radix);
  }
  return range;
}

}  // namespace

Range bounds(const Limbs& integer) {
  Range all;
  for (const Value limb : std::views::reverse(integer)) {
    all = (all * Range{radix, radix}) + limb->range;
  }
  return all;
}

Value if_it_fits(const std::function<Value()>& make) {
  try {
    return make();
  } catch (const Overflow&) {
    return nullptr;
  }
}

Limbs Integers::constant(Wide value) const {
  Limbs parts;
  for (; !narrowest_type({value, value}); value = floor_divide(value, radix)) {
    parts.push_back(graph_->integer(modulo(value, radix)));
  }
  parts.push_back(graph_->integer(value));
  return parts.size() == 1 ? parts : carried(parts);
}

Limbs Integers::digits(const Limbs& a, size_t least) const {
  Limbs all = a;
  while (all.size() < least || !top_limb.contains(all.back()->range)) {
    const Value rest = all.back();
    all.back() = make(Op::modulo, rest, radix);
    all.push_back(make(Op::floor_divide, rest, radix));
  }
  return all;
}

Limbs Integers::carried(const Limbs& parts) const {
  Limbs all{parts[0]};
  for (const Value part : parts | std::views::drop(1)) {
    const Value rest = all.back();
    all.back() = make(Op::modulo, rest, radix);
    all.push_back(make(Op::add, part, make(Op::floor_divide, rest, radix)));
  }
  all = narrowed(digits(all), {-saturated, saturated});
  if (all.size() * limb_bits > limits::integer_bits) throw Overflow();
  return all;
}

Limbs Integers::narrowed(Limbs a, const Range& known) const {
  const Range both = intersection(bounds(a), known);
  for (;; a.pop_back()) {
    a.back() = graph_->within(a.back(), shifted_down(both, a.size() - 1));
    if (a.size() == 1) return a;
    Value& next = a[a.size() - 2];
    if (!narrowest_type(both) && !top_limb.contains(bounds({next, a.back()}))) return a;
    next = make(Op::add, make(Op::multiply, a.back(), radix), next);
  }
}

Limbs Integers::product(const Limbs& a, const Limbs& b) const {
  const Limbs first = digits(a);
  const Limbs second = digits(b);
  Limbs parts(first.size() + second.size() - 1, graph_->integer(0));
  for (size_t i = 0; i < first.size(); ++i) {
    for (size_t j = 0; j < second.size(); ++j) {
      parts[i + j] = make(Op::add, parts[i + j], make(Op::multiply, first[i], second[j]));
    }
  }
  return narrowed(carried(parts), {a == b ? 0 : -saturated, saturated});
}

Limbs Integers::apply(Op op, const Limbs& a, const Limbs& b) const {
  if (a.size() == 1 && b.size() == 1) {
    if (const Value node = if_it_fits([&] { return make(op, a[0], b[0]); })) return {node};
  }
  const Range first = bounds(a);
  const Range second = bounds(b);
  switch (op) {
    case Op::add:
    case Op::subtract: {
      const Limbs others = digits(b, digits(a).size());
      Limbs parts = digits(a, others.size());
      for (size_t i = 0; i < parts.size(); ++i) parts[i] = make(op, parts[i], others[i]);
      return carried(parts);
    }
    case Op::multiply: return product(a, b);
    case Op::minimum:
      return narrowed(select(compare(Op::less, b, a), b, a),
                      {-saturated, std::min(first.high, second.high)});
    case Op::maximum:
      return narrowed(select(compare(Op::less, a, b), b, a),
                      {std::max(first.low, second.low), saturated});
    default: return division(op, a, b);
  }
}

Value Integers::compare(Op op, const Limbs& a, const Limbs& b) const {
  if (a.size() == 1 && b.size() == 1) {
    if (const Value node = if_it_fits([&] { return make(op, a[0], b[0]); })) return node;
  }
  const Limbs second = digits(b, digits(a).size());
  const Limbs first = digits(a, second.size());
  // The most significant limb that differs decides.
  Value holds = make(op, first[0], second[0]);
  for (size_t i = 1; i < first.size(); ++i) {
    holds = make(Op::minimum, holds, make(Op::equal, first[i], second[i]));
    if (op != Op::equal) holds = make(Op::maximum, holds, make(Op::less, first[i], second[i]));
  }
  return holds;
}

Limbs Integers::select(Value test, const Limbs& a, const Limbs& b) const {
  if (test->is_constant()) return test->equals(0) ? b : a;
  const auto choose = [&](Value one, Value other) {
    return graph_->make(Op::select, {test, one, other});
  };
  if (a.size() == 1 && b.size() == 1) {
    if (const Value node = if_it_fits([&] { return choose(a[0], b[0]); })) return {node};
  }
  const Limbs others = digits(b, digits(a).size());
  Limbs all = digits(a, others.size());
  std::ranges::transform(all, others, all.begin(), choose);
  return all;
}

Limbs Integers::abs(const Limbs& a) const {
  if (a.size() == 1) return {graph_->make(Op::abs, {a[0]})};
  const Limbs negated = apply(Op::subtract, constant(0), a);
  return narrowed(select(make(Op::less, a.back(), Wide{0}), negated, a), {0, saturated});
}

Limbs Integers::clamped(const Limbs& a, const Range& range) const {
  return narrowed(
      apply(Op::minimum, apply(Op::maximum, a, constant(range.low)), constant(range.high)), range);
}

Value Integers::place_value(size_t place) const {
  return graph_->real(std::ldexp(1.0, limb_bits * static_cast<int>(place)), Kind::f64);
}

Value Integers::roughly(const Limbs& a) const {
  Value sum = graph_->convert(a.back(), Kind::f64);
  for (const Value limb : a | std::views::reverse | std::views::drop(1)) {
    sum = make(Op::add, make(Op::multiply, sum, place_value(1)), graph_->convert(limb, Kind::f64));
  }
  return sum;
}

// Only the first addition that passes 53 bits rounds. A half stands for the limbs after it, which
// would otherwise not break a tie.
Value Integers::real(const Limbs& a) const {
  if (a.size() == 1) return graph_->convert(a[0], Kind::f64);
  const auto number = [&](double value) { return graph_->real(value, Kind::f64); };
  const auto choose = [&](Value test, Value one, Value other) {
    return graph_->make(Op::select, {test, one, other});
  };
  const Limbs size = digits(abs(a));
  Limbs largest_below{graph_->integer(0)};
  for (const Value limb : size)
    largest_below.push_back(make(Op::maximum, largest_below.back(), limb));
  Value sum = graph_->convert(size.back(), Kind::f64);
  for (size_t place = size.size() - 1; place-- > 0;) {
    const Value raised = make(Op::multiply, sum, place_value(1));
    const Value limb = graph_->convert(size[place], Kind::f64);
    const Value half =
        choose(make(Op::equal, largest_below[place], Wide{0}), number(0), number(0.5));
    sum = make(Op::add, raised, limb);
    if (size.size() - place > 2) {
      sum = choose(make(Op::less, sum, number(0x1p53)), sum,
                   make(Op::add, raised, make(Op::add, limb, half)));
    }
  }
  return choose(make(Op::less, a.back(), Wide{0}), make(Op::multiply, sum, number(-1)), sum);
}

Value Integers::nearest_digit(Value real) const {
  const Value rounded = graph_->make(Op::cast, {real}, HALATION_I32);
  return make(Op::minimum, make(Op::maximum, rounded, -radix), radix);
}

// Rounding each digit to the nearest leaves a rest that f64 holds exactly, whatever its sign.
Limbs Integers::whole(Value real, size_t limbs) const {
  Limbs parts(limbs);
  for (size_t place = limbs; place-- > 0;) {
    parts[place] = nearest_digit(make(Op::divide, real, place_value(place)));
    real = make(Op::subtract, real,
                make(Op::multiply, graph_->convert(parts[place], Kind::f64), place_value(place)));
  }
  return carried(parts);
}

Value Integers::low_word(const Limbs& a) const {
  if (a.size() == 1) return graph_->make(Op::wrap, {a[0]});
  constexpr Wide third = Wide{1} << (64 - (2 * limb_bits));
  const Limbs all = digits(a, 3);
  const Value high = make(Op::modulo, all[2], third);
  return low_word({make(Op::add, make(Op::multiply, high, radix * radix),
                        make(Op::add, make(Op::multiply, all[1], radix), all[0]))});
}

Limbs Integers::summed(const Limbs& term, const std::function<Value(Value)>& add_up) const {
  if (term.size() == 1) {
    if (const Value node = if_it_fits([&] { return add_up(term[0]); })) return {node};
  }
  Limbs parts = digits(term);
  for (Value& part : parts) part = add_up(part);
  return carried(parts);
}

// Limb by limb, among the terms that have the extreme's higher limbs.
Limbs Integers::extreme(Op op, const std::vector<int>& bound, const Limbs& term) const {
  Limbs best(term.size());
  Value contends = graph_->integer(1);
  for (size_t place = term.size(); place-- > 0;) {
    const Value worst = graph_->integer(op == Op::minimum ? radix - 1 : 0);
    best[place] =
        graph_->reduce(op, bound, graph_->make(Op::select, {contends, term[place], worst}));
    contends = make(Op::minimum, contends, make(Op::equal, term[place], best[place]));
  }
  return best;
}

}  // namespace halation::compiler
