#include "generators/reduce/moments.h"

#include <limits>

#include "contract/reduce.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::reduce {

using namespace Halide;

namespace {

using State = Accumulator::State;

Expr zero() {
  return Expr(0.0);
}

// Halide updates a state's fields in order, so each comes before those that it reads.
struct Moments {
  Expr squares, sum, pivot, count;

  static Moments of(const State& state) { return {state[0], state[1], state[2], state[3]}; }
  static Moments of_fields(const Tuple& fields) {
    return {fields[3], fields[2], fields[0], fields[1]};
  }
  [[nodiscard]] State state() const { return {squares, sum, pivot, count}; }
  [[nodiscard]] Tuple fields() const { return {pivot, count, sum, squares}; }

  // Finite values whose squares passed the range. Nothing may be taken from those.
  [[nodiscard]] Expr overflowed() const {
    const Expr infinity = infinity_bits(Float(64));
    return bits_of(squares) == infinity && magnitude_bits(sum) < infinity;
  }

  [[nodiscard]] Moments about(const Expr& other) const {
    const Expr step = select(count == 0, zero(), pivot - other);
    const Expr moved = sum + count * step;
    return {select(overflowed(), squares, squares + step * (sum + moved)), moved, other, count};
  }
};

Accumulator about_pivots(const std::function<State(const Element&)>& term) {
  const auto combine = [](const State& first, const State& second) {
    const Moments a = Moments::of(first);
    const Moments own = Moments::of(second);
    const Moments b = own.about(select(a.count == 0, own.pivot, a.pivot));
    return Moments{a.squares + b.squares, a.sum + b.sum, b.pivot, a.count + b.count}.state();
  };
  const auto finish = [](const State& state) {
    const Moments all = Moments::of(state);
    return all.about(all.pivot + all.sum / max(all.count, Expr(1.0))).fields();
  };
  return {State(zero(), zero(), zero(), zero()), term, combine, finish};
}

Accumulator exact_moments(Type element, const Settings& s) {
  const Type wide = Int(element.bits() == 8 ? 32 : 64);
  const auto term = [=](const Element& e) {
    return State(cast<int32_t>(e.value), cast(wide, widening_mul(e.value, e.value)));
  };
  const auto add = [](const State& a, const State& b) { return State(a[0] + b[0], a[1] + b[1]); };
  // Every step is on whole numbers that f64 holds.
  const auto finish = [=](const State& state) {
    const Expr count = cast<double>(s.length);
    const Expr sum = cast<double>(state[0]);
    const Expr carrier(0x1.8p52);
    const Expr pivot = sum * (1 / count) + carrier - carrier;
    const Expr moved = sum - count * pivot;
    return Moments{cast<double>(state[1]) - pivot * (sum + moved), moved, pivot, count}.fields();
  };
  return {State(0, cast(wide, 0)), term, add, finish};
}

}  // namespace

Accumulator moments(Type element, const Settings& s) {
  if (!element.is_float() && element.bits() <= 16) return exact_moments(element, s);
  Accumulator accumulator = about_pivots([=](const Element& e) {
    const Expr value = cast<double>(
        element.bits() == 16 ? widened_to(Float(32), e.value, s.converts_halves) : e.value);
    if (!element.is_float()) return Moments{zero(), zero(), value, Expr(1.0)}.state();
    const Expr is_skipped = s.has(contract::reduce::skip_nan) && has_nan_bits(value);
    return Moments{zero(), zero(), select(is_skipped, zero(), value),
                   select(is_skipped, zero(), Expr(1.0))}
        .state();
  });
  accumulator.combine_in_order = [](const State& state, const State& term) {
    const Moments a = Moments::of(state);
    const Moments b = Moments::of(term);
    const Expr pivot = select(a.count == 0, b.pivot, a.pivot);
    const Expr deviation = select(b.count == 0, zero(), b.pivot - pivot);
    return Moments{a.squares + deviation * deviation, a.sum + deviation, pivot, a.count + b.count}
        .state();
  };
  accumulator.is_plain_without_flags = element.is_float();
  return accumulator;
}

Accumulator joined_moments() {
  return about_pivots([](const Element& e) {
    const auto carried = [&](int field) { return reinterpret<double>(e.carried[field]); };
    return Moments::of_fields({e.value, carried(0), carried(1), carried(2)}).state();
  });
}

Accumulator whole_variance(Type element, const Settings& s) {
  Accumulator accumulator = moments(element, s);
  // Sums about a pivot need no moving first.
  const bool has_pivot = accumulator.identity.size() == contract::reduce::max_fields;
  accumulator.result = [=, fields = accumulator.result](const State& state) {
    const Expr spread =
        variance(has_pivot ? Moments::of(state).fields() : fields(state), s.divisor);
    return Tuple(s.alpha * branch(s.has(contract::reduce::root), sqrt(spread), spread));
  };
  return accumulator;
}

Expr variance(const Tuple& fields, const Expr& ddof) {
  const Moments all = Moments::of_fields(fields);
  const Expr spread =
      select(all.overflowed(), all.squares, all.squares - all.sum * (all.sum / all.count));
  return select(
      all.count > ddof,
      select(bits_of(spread) < 0 && !has_nan_bits(spread), zero(), spread) / (all.count - ddof),
      Expr(std::numeric_limits<double>::quiet_NaN()));
}

}  // namespace halation::generators::reduce
