#include "generators/reduce/accumulators.h"

#include <cmath>

#include "contract/reduce.h"
#include "generators/common/float_bits.h"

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

State highest(const State& a, const State& b) {
  return State(max(a[0], b[0]));
}

// All ones where the flag is set. Masks cost the inner loops less than choices do.
Expr mask_of(const Settings& s, int flag, Type type) {
  return select(s.has(flag), ~cast(type, 0), cast(type, 0));
}

// A float's bits, without the sign where magnitudes are wanted.
Expr taken_bits(const Expr& value, const Settings& s) {
  const Type type = bits_of(value).type();
  return bits_of(value) & select(s.has(magnitudes), type.max(), cast(type, -1));
}

// A float, or 0 in place of a NaN that is skipped.
Expr addend(const Expr& value, const Settings& s) {
  const Expr last_kept =
      select(s.has(skip_nan), infinity_bits(value.type()), bits_of(value).type().max());
  return reinterpret(value.type(),
                     select(magnitude_bits(value) > last_kept, 0, taken_bits(value, s)));
}

Accumulator sum(Type element, Type result, const Settings& s) {
  const Type integer = result == UInt(8) ? UInt(16) : Int(32);
  const auto term = [=](const Element& e) {
    if (element == UInt(8)) return State(cast(integer, e.value));
    const Expr wide = cast<double>(addend(e.value, s));
    return State(select(s.has(squares), wide * wide, wide));
  };
  const auto finish = [=](const State& state) {
    if (result == UInt(8)) return Tuple(divide_and_store(result, state[0], s.reciprocal));
    if (result == Int(64)) return Tuple(cast(result, state[0]));
    const Expr total = cast<double>(state[0]);
    const Expr rooted = select(s.has(root), sqrt(total), total);
    // An f32 result has no use for the last digits that a true division would keep.
    if (result == Float(32)) return Tuple(cast(result, rooted * (s.alpha / s.divisor)));
    return Tuple(s.alpha * (rooted / s.divisor));
  };
  return {.identity = State(element == UInt(8) ? cast(integer, 0) : zero()),
          .term = term,
          .combine = add,
          .result = finish,
          .is_plain_without_flags = element.is_float()};
}

Accumulator scaled_sum(const Settings& s) {
  const auto term = [=](const Element& e) {
    const Expr value = select(s.has(skip_nan) && is_nan(e.value), zero(),
                              reinterpret<double>(taken_bits(e.value, s)));
    const Expr size = reinterpret<double>(magnitude_bits(value));
    const Expr large = size > Expr(large_term);
    const Expr small = s.has(squares) && size < Expr(1 / large_term);
    const auto part = [&](const Expr& belongs, int exponent) {
      Expr scaled = select(belongs, value, zero());
      if (exponent != 0) scaled *= Expr(std::ldexp(1.0, exponent));
      return select(s.has(squares), scaled * scaled, scaled);
    };
    const Expr count = select(s.has(skip_nan) && is_nan(e.value), zero(), one());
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

// That of the lowest i64 needs all 64 bits, and abs() is taken never to set the top one.
Expr magnitude_of(const Expr& integer) {
  const Expr bits = cast<uint64_t>(integer);
  return select(integer < 0, ~bits + 1, bits);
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

// Keys are integers, and the highest wins. A NaN that propagates beats all, and a skipped one no
// number, though it leaves room below it for a state with no element.
Expr nan_key(Type key, const Settings& s) {
  return select(s.has(skip_nan), key.min() + 2, key.max());
}

Accumulator extreme(Type element, const Settings& s) {
  const Type key = element.is_float() ? Int(element.bits()) : element;
  const Expr flip = mask_of(s, least, key);
  const auto term = [=](const Element& e) {
    if (!element.is_float()) return State(e.value ^ flip);
    return State(select(has_nan_bits(e.value), nan_key(key, s),
                        order_key(reinterpret(element, taken_bits(e.value, s))) ^ flip));
  };
  const auto finish = [=](const State& state) {
    if (!element.is_float()) return Tuple(state[0] ^ flip);
    return Tuple(
        from_order_key(element, select(state[0] == nan_key(key, s), key.max(), state[0] ^ flip)));
  };
  return {.identity = State(key.min()),
          .term = term,
          .combine = highest,
          .result = finish,
          .ignores_repeats = true};
}

// The state is the key, a rank that breaks ties, and the value's bits.
Accumulator argmax(Type element, bool by_index, const Settings& s) {
  const Type key = Int(element.bits());
  const Type rank = Int(by_index ? 64 : 32);
  const Expr flip = mask_of(s, least, key);
  const Expr reverse = ~mask_of(s, later, rank);
  const auto index_at = [=](const Expr& position) {
    return s.first_index + cast<int64_t>(position) * s.index_stride;
  };

  const auto term = [=](const Element& e) {
    const Expr order =
        by_index ? index_at(e.position) + (e.carried[0] & mask_of(s, continued, rank)) : e.position;
    if (!element.is_float()) {
      const Expr size = cast(key, magnitude_of(e.value));
      return select(s.has(magnitudes), State(size ^ key.min(), order ^ reverse, size),
                    State(e.value ^ flip, order ^ reverse, e.value));
    }
    const Expr bits = taken_bits(e.value, s);
    const Expr sorted = select(bits < 0, -magnitude_bits(e.value), bits);
    return State(select(has_nan_bits(e.value), nan_key(key, s), sorted ^ flip), order ^ reverse,
                 bits);
  };
  const auto winner = [](const State& a, const State& b, const Expr& b_wins) {
    return State(max(a[0], b[0]), select(b_wins, b[1], a[1]), select(b_wins, b[2], a[2]));
  };
  const auto combine = [=](const State& a, const State& b) {
    return winner(a, b, b[0] > a[0] || (b[0] == a[0] && b[1] > a[1]));
  };
  const auto finish = [=](const State& state) {
    const Expr order = state[1] ^ reverse;
    return Tuple(reinterpret(element, state[2]), by_index ? order : index_at(order));
  };
  Accumulator accumulator{.identity = State(key.min(), rank.min(), cast(key, 0)),
                          .term = term,
                          .combine = combine,
                          .result = finish,
                          .ignores_repeats = true};
  if (by_index) return accumulator;
  accumulator.identity[0] += 1;
  accumulator.combine_in_order = [=](const State& a, const State& b) {
    return winner(a, b, b[0] > a[0] + mask_of(s, later, key));
  };
  return accumulator;
}

// The key and the rank of an argmax by position, as one number.
Accumulator locate(Type element, const Settings& s) {
  const Accumulator parts = argmax(element, false, s);
  const auto term = [=](const Element& e) {
    const State state = parts.term(e);
    return State(cast<int64_t>(concat_bits({cast<uint32_t>(state[1]), cast<uint32_t>(state[0])})));
  };
  const auto finish = [=](const State& state) {
    return Tuple(parts.result(State(0, cast<int32_t>(state[0]), 0))[1]);
  };
  return {.identity = State(Int(64).min()),
          .term = term,
          .combine = highest,
          .result = finish,
          .ignores_repeats = true};
}

}  // namespace

Type element_type(AccumulatorKind kind, Type input) {
  if (kind == AccumulatorKind::product) return Float(64);
  return input.is_float() && input.bits() == 16 ? Float(32) : input;
}

Accumulator make_accumulator(AccumulatorKind kind, Type input, Type result,
                             const Settings& settings) {
  const Type element = element_type(kind, input);
  switch (kind) {
    case AccumulatorKind::sum: return sum(element, result, settings);
    case AccumulatorKind::scaled_sum: return scaled_sum(settings);
    case AccumulatorKind::product: return product(input, settings);
    case AccumulatorKind::integer_sum: return integer_accumulator(false, settings);
    case AccumulatorKind::integer_product: return integer_accumulator(true, settings);
    case AccumulatorKind::extreme: return extreme(element, settings);
    case AccumulatorKind::locate: return locate(element, settings);
    default: return argmax(element, kind == AccumulatorKind::argmax_by_index, settings);
  }
}

}  // namespace halation::generators::reduce
