#include "generators/reduce/accumulators.h"

#include <cmath>

#include "contract/reduce.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/reduce/extremes.h"
#include "generators/reduce/moments.h"

namespace halation::generators::reduce {

using namespace Halide;
using namespace contract::reduce;

namespace {

using State = Accumulator::State;

Expr zero() {
  return Expr(0.0);
}

Expr one() {
  return Expr(1.0);
}

State add(const State& a, const State& b) {
  State sum = a;
  for (size_t field = 0; field < a.size(); ++field) sum[field] = a[field] + b[field];
  return sum;
}

// A float, or 0 in place of a NaN that is skipped.
Expr addend(const Expr& value, const Settings& s) {
  const Expr last_kept =
      select(s.has(skip_nan), infinity_bits(value.type()), bits_of(value).type().max());
  return reinterpret(value.type(),
                     select(magnitude_bits(value) > last_kept, 0, s.taken_bits(value)));
}

Accumulator sum(Type result, const Settings& s) {
  const auto term = [=](const Element& e) {
    const Expr wide = cast<double>(addend(e.value, s));
    return State(select(s.has(squares), wide * wide, wide));
  };
  const auto finish = [=](const State& state) {
    const Expr rooted = select(s.has(root), sqrt(state[0]), state[0]);
    // An f32 result has no use for the last digits that a true division would keep.
    if (result == Float(32)) return Tuple(cast(result, rooted * (s.alpha / s.divisor)));
    return Tuple(s.alpha * (rooted / s.divisor));
  };
  return {.identity = State(zero()),
          .term = term,
          .combine = add,
          .result = finish,
          .is_plain_without_flags = true};
}

Accumulator whole_sum(Type element, Type result, const Settings& s) {
  const Type integer = result == UInt(8) ? UInt(16) : Int(element.bits() <= 16 ? 32 : 64);
  const auto term = [=](const Element& e) {
    const Expr value = cast(integer, e.value);
    // An i64 is a state of an earlier pass.
    if (element.is_uint() || element.bits() == 64) return State(value);
    return State(select(s.has(magnitudes), max(value, -value), value));
  };
  const auto finish = [=](const State& state) {
    if (result == UInt(8)) return Tuple(divide_and_store(result, state[0], s.reciprocal));
    return Tuple(branch(s.has(as_real), bits_of(s.alpha * (cast<double>(state[0]) / s.divisor)),
                        cast(result, state[0])));
  };
  return {.identity = State(cast(integer, 0)), .term = term, .combine = add, .result = finish};
}

Accumulator scaled_sum(const Settings& s) {
  const auto term = [=](const Element& e) {
    const Expr value = addend(e.value, s);
    // A NaN is large.
    const Expr size = magnitude_bits(value);
    const Expr large = size > bits_of(Expr(large_term));
    const Expr small = size < select(s.has(squares), bits_of(Expr(1 / large_term)), 0);
    const auto part = [&](const Expr& belongs, int exponent) {
      Expr scaled = select(belongs, value, zero());
      if (exponent != 0) scaled *= Expr(std::ldexp(1.0, exponent));
      return select(s.has(squares), scaled * scaled, scaled);
    };
    const Expr count = select(s.has(skip_nan) && has_nan_bits(e.value), zero(), one());
    return select(
        s.has(continued),
        State(e.value, reinterpret<double>(e.carried[0]), reinterpret<double>(e.carried[1])),
        State(part(!large && !small, 0), part(large, -scale_exponent),
              select(s.has(squares), part(small, scale_exponent), count)));
  };
  return {.identity = State(zero(), zero(), zero()),
          .term = term,
          .combine = add,
          .is_plain_without_flags = true};
}

// Moves a value's exponent into the other field. Zero, infinity and NaN stay as they are.
// The exponent comes first: Halide misses that it reads the mantissa, and updates fields in order.
State normalised(const Expr& value, const Expr& exponent) {
  constexpr int fraction = 52;
  const Expr field = magnitude_bits(value) >> fraction;
  const Expr moved = select(field == 0 || field == 0x7ff, 0, field - 1023);
  return {exponent + moved, reinterpret<double>(cast<uint64_t>(bits_of(value)) -
                                                (cast<uint64_t>(moved) << fraction))};
}

Accumulator product(Type input, const Settings& s) {
  const Expr none = cast<int64_t>(0);
  const auto term = [=](const Element& e) {
    const Expr skipped =
        (s.has(skip_nan) && is_nan(e.value)) || (s.has(skip_zero) && e.value == zero());
    // A factor from f32 cannot take a mantissa out of the range.
    if (input != Float(64)) return State(none, select(skipped, one(), e.value));
    const Expr denormal = !skipped && abs(e.value) < Expr(0x1p-1022);
    return normalised(select(skipped, one(), denormal, e.value * Expr(0x1p64), e.value),
                      select(s.has(continued), e.carried[0], denormal, none - 64, none));
  };
  const auto combine = [](const State& a, const State& b) {
    return normalised(a[1] * b[1], a[0] + b[0]);
  };
  const auto finish = [](const State& state) { return Tuple(state[1], state[0]); };
  return {State(none, one()), term, combine, finish};
}

// Signed overflow is undefined, so these wrap as u64.
Accumulator integer_accumulator(bool multiplies, const Settings& s) {
  const auto term = [=](const Element& e) {
    const Expr value = select(s.has(skip_zero) && e.value == 0, 1, e.value);
    const Expr estimate = cast<double>(value);
    return State(select(s.has(magnitudes), magnitude_of(value), cast<uint64_t>(value)),
                 select(s.has(continued), reinterpret<double>(e.carried[0]), s.has(magnitudes),
                        abs(estimate), estimate));
  };
  const auto multiply = [](const State& a, const State& b) {
    // Far past any result, but finite, so that a later zero still makes zero.
    const Expr ceiling(0x1p200);
    return State(a[0] * b[0], clamp(a[1] * b[1], -ceiling, ceiling));
  };
  const auto finish = [](const State& state) { return Tuple(cast<int64_t>(state[0]), state[1]); };
  if (multiplies) return {State(cast<uint64_t>(1), one()), term, multiply, finish};
  return {.identity = State(cast<uint64_t>(0), zero()),
          .term = term,
          .combine = add,
          .result = finish,
          .is_plain_without_flags = true};
}

}  // namespace

Expr Settings::taken_bits(const Expr& value) const {
  const Type type = bits_of(value).type();
  return bits_of(value) & select(has(magnitudes), type.max(), cast(type, -1));
}

Expr magnitude_of(const Expr& integer) {
  const Expr bits = cast<uint64_t>(integer);
  return select(integer < 0, ~bits + 1, bits);
}

Accumulator make_accumulator(AccumulatorKind kind, Type input, Type result,
                             const Settings& settings) {
  const auto widening = [&](Type type, Accumulator accumulator) {
    accumulator.term = [type, converts = settings.converts_halves,
                        term = accumulator.term](Element element) {
      if (element.value.type().bits() < type.bits()) {
        element.value = cast(type, widened_to(Float(32), element.value, converts));
      }
      return term(element);
    };
    return accumulator;
  };
  switch (kind) {
    case AccumulatorKind::sum: return widening(Float(32), sum(result, settings));
    case AccumulatorKind::whole_sum: return whole_sum(input, result, settings);
    case AccumulatorKind::scaled_sum: return scaled_sum(settings);
    case AccumulatorKind::product: return widening(Float(64), product(input, settings));
    case AccumulatorKind::integer_sum: return integer_accumulator(false, settings);
    case AccumulatorKind::integer_product: return integer_accumulator(true, settings);
    case AccumulatorKind::extreme: return extreme(input, settings);
    case AccumulatorKind::locate: return locate(input, settings);
    case AccumulatorKind::argmax_by_position: return argmax_by_position(input, settings);
    case AccumulatorKind::argmax_by_index: return argmax_by_index(input, settings);
    case AccumulatorKind::moments: return moments(input, settings);
    case AccumulatorKind::variance: return whole_variance(input, settings);
    default: return joined_moments();
  }
}

}  // namespace halation::generators::reduce
