#include "generators/reduce/extremes.h"

#include "contract/reduce.h"
#include "generators/common/float_bits.h"

namespace halation::generators::reduce {

using namespace Halide;
using namespace contract::reduce;

namespace {

using State = Accumulator::State;

State highest(const State& a, const State& b) {
  return State(max(a[0], b[0]));
}

// Keys are integers, and the highest wins. A NaN that propagates beats all, and a skipped one no
// number, though it leaves room below it for a state with no element.
Expr nan_key(Type key, const Settings& s) {
  return select(s.has(skip_nan), key.min() + 2, key.max());
}

// What turns an integer's bits into its signed key, and back.
Expr integer_flip(Type element, const Settings& s) {
  const Type key = Int(element.bits());
  return element.is_uint() ? s.mask(least, key) ^ key.min() : s.mask(least, key);
}

// Both zeros have one.
Expr key_with_ties(const Expr& value, const Settings& s) {
  if (!value.type().is_float()) return bits_of(value) ^ integer_flip(value.type(), s);
  const Type key = Int(value.type().bits());
  const Expr sorted =
      select(s.taken_bits(value) < 0, -magnitude_bits(value), magnitude_bits(value));
  return select(has_nan_bits(value), nan_key(key, s), sorted ^ s.mask(least, key));
}

Expr index_at(const Expr& position, const Settings& s) {
  return s.first_index + cast<int64_t>(position) * s.index_stride;
}

// The state is the key, a rank that breaks ties, and then anything else.
State winner(const State& a, const State& b, const Expr& b_wins) {
  State state = a;
  state[0] = max(a[0], b[0]);
  for (size_t field = 1; field < a.size(); ++field)
    state[field] = select(b_wins, b[field], a[field]);
  return state;
}

State by_key_and_rank(const State& a, const State& b) {
  return winner(a, b, b[0] > a[0] || (b[0] == a[0] && b[1] > a[1]));
}

// A key of up to 16 bits, the rank and a float's sign are one number.
Accumulator packed_argmax(Type element, const Settings& s) {
  constexpr int positions = (1 << short_run_bits) - 1;
  const Type key = Int(element.bits());
  const Expr reverse = ~s.mask(later, Int(32)) & positions;
  const auto term = [=](const Element& e) {
    Expr packed = (cast<int32_t>(key_with_ties(e.value, s)) << 16) | ((e.position ^ reverse) << 1);
    if (element.is_float()) packed = packed | cast<int32_t>(s.taken_bits(e.value) < 0);
    return State(packed);
  };
  const auto finish = [=](const State& state) {
    const Expr found = cast(key, state[0] >> 16);
    const Expr index = index_at(((state[0] >> 1) & positions) ^ reverse, s);
    if (!element.is_float())
      return Tuple(reinterpret(element, found ^ integer_flip(element, s)), index);
    const Expr sorted = found ^ s.mask(least, key);
    const Expr size = select(found == nan_key(key, s), key.max(), max(sorted, -sorted));
    return Tuple(reinterpret(element, size | select((state[0] & 1) == 1, key.min(), cast(key, 0))),
                 index);
  };
  return {.identity = State(Int(32).min()),
          .term = term,
          .combine = highest,
          .result = finish,
          .ignores_repeats = true};
}

}  // namespace

Accumulator extreme(Type element, const Settings& s) {
  const Type key = element.is_float() ? Int(element.bits()) : element;
  const Expr flip = s.mask(least, key);
  const auto term = [=](const Element& e) {
    if (!element.is_float()) return State(e.value ^ flip);
    return State(select(has_nan_bits(e.value), nan_key(key, s),
                        order_key(reinterpret(element, s.taken_bits(e.value))) ^ flip));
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

// A float's bits go with its key, and an integer's are found from it.
Accumulator argmax_by_position(Type element, const Settings& s) {
  if (element.bits() <= 16) return packed_argmax(element, s);
  const Type key = Int(element.bits());
  const Expr reverse = ~s.mask(later, key);
  Accumulator accumulator{.identity = State(key.min() + 1, key.min(), cast(key, 0)),
                          .term = nullptr,
                          .combine = by_key_and_rank,
                          .ignores_repeats = true};
  accumulator.term = [=](const Element& e) {
    const State ranked(key_with_ties(e.value, s), cast(key, e.position) ^ reverse);
    return element.is_float() ? State(ranked[0], ranked[1], s.taken_bits(e.value)) : ranked;
  };
  accumulator.result = [=](const State& state) {
    const Expr bits = element.is_float() ? state[2] : state[0] ^ integer_flip(element, s);
    return Tuple(reinterpret(element, bits), index_at(state[1] ^ reverse, s));
  };
  accumulator.combine_in_order = [=](const State& a, const State& b) {
    if (element.is_float()) return winner(a, b, b[0] > a[0] + s.mask(later, key));
    return winner(a, b, b[0] > a[0] || (s.has(later) && b[0] == a[0]));
  };
  // No key is below every integer's. Where none beats this one, the first position is the answer.
  if (!element.is_float()) accumulator.identity = State(key.min(), reverse);
  return accumulator;
}

Accumulator argmax_by_index(Type element, const Settings& s) {
  const Type key = Int(element.bits());
  const Expr reverse = ~s.mask(later, Int(64));
  const auto term = [=](const Element& e) {
    const Expr rank =
        (index_at(e.position, s) + (e.carried[0] & s.mask(continued, Int(64)))) ^ reverse;
    State own(key_with_ties(e.value, s), rank,
              element.is_float() ? s.taken_bits(e.value) : bits_of(e.value));
    if (!element.is_int()) return own;
    const Expr size = cast(key, magnitude_of(e.value));
    return select(s.has(magnitudes), State(size ^ key.min(), rank, size), own);
  };
  const auto finish = [=](const State& state) {
    return Tuple(reinterpret(element, state[2]), state[1] ^ reverse);
  };
  return {.identity = State(key.min(), Int(64).min(), cast(key, 0)),
          .term = term,
          .combine = by_key_and_rank,
          .result = finish,
          .ignores_repeats = true};
}

// The key and the rank of an argmax by position, as one number.
Accumulator locate(Type element, const Settings& s) {
  const Accumulator parts = argmax_by_position(element, s);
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

}  // namespace halation::generators::reduce
