// The arithmetic of a reduction, apart from the order in which its elements are met.
//
// An accumulator's state is a few fields. Each element makes a state of its own, and any two states
// combine into one, in any order. One with states of several fields can go on from those of an
// earlier pass: the first field then comes as the element, and the rest are carried beside it.
#pragma once

#include <Halide.h>

#include <functional>
#include <vector>

#include "generators/common/state.h"

#include "generators/common/rounding.h"

namespace halation::generators::reduce {

enum class AccumulatorKind {
  // f64. It has range and digits to spare for any sum of f32 or its squares.
  sum,
  // Of integers whose sum cannot pass 63 bits. Into u8, it is their mean.
  whole_sum,
  // For f64, three sums: of middling terms, of large ones scaled down, and of either small squares
  // scaled up or the number of terms.
  scaled_sum,
  // A mantissa in [1, 2) and an exponent, so that no partial product leaves the range.
  product,
  // The result modulo 2^64, and an estimate in f64 that tells how often it wrapped.
  integer_sum,
  integer_product,
  // The largest or the least.
  extreme,
  // The same, and its index. A tie goes by the position in this pass, or by the whole index.
  argmax_by_position,
  argmax_by_index,
  // The index alone, of an argmax by position.
  locate,
  // A pivot, a count, and the sums of the deviations from that pivot and of their squares. The
  // second kind goes on from the first.
  moments,
  joined_moments,
  // The result of the first kind, where one pass takes all the elements.
  variance,
};

// Sums of f64 terms past these are kept apart, and scaled by 2 to this power.
inline constexpr double large_term = 0x1p480;
inline constexpr int scale_exponent = 600;

// The run-time arguments of an accumulator.
struct Settings {
  Halide::Expr flags;
  Halide::Expr divisor, alpha;  // of a plain sum or a variance
  Reciprocal reciprocal;        // the divisor, for a result in u8
  // Position r has index first_index + r * index_stride, plus any that is carried.
  Halide::Expr first_index, index_stride;
  Halide::Expr length;   // of the pass, in elements
  bool converts_halves;  // see generators/common/float_bits.h

  [[nodiscard]] Halide::Expr has(int flag) const { return (flags & flag) != 0; }
  // All ones where the flag is set. Masks cost the inner loops less than choices do.
  [[nodiscard]] Halide::Expr mask(int flag, Halide::Type type) const {
    return select(has(flag), ~Halide::cast(type, 0), Halide::cast(type, 0));
  }
  // A float's bits, without the sign where magnitudes are wanted.
  [[nodiscard]] Halide::Expr taken_bits(const Halide::Expr& value) const;
};

struct Element {
  Halide::Expr value;
  std::vector<Halide::Expr> carried;  // as i64 bits
  Halide::Expr position;
};

struct Accumulator {
  using State = Halide::Tuple;

  State identity;
  std::function<State(const Element&)> term;
  std::function<State(const State&, const State&)> combine;
  std::function<Halide::Tuple(const State&)> result = [](const State& state) { return state; };
  // In fewer steps than `combine`, for a term of one element, whose position is past all of the
  // state's.
  std::function<State(const State&, const State&)> combine_in_order = nullptr;
  bool ignores_repeats = false;
  // With no flags, which is the usual case, it takes far fewer steps.
  bool is_plain_without_flags = false;

  [[nodiscard]] State append(const State& state, const State& next) const {
    return combine_in_order ? combine_in_order(state, next) : combine(state, next);
  }
};

// That of the lowest i64 needs all 64 bits, and abs() is taken never to set the top one.
Halide::Expr magnitude_of(const Halide::Expr& integer);

// `result` is the type of the first field that is stored.
Accumulator make_accumulator(AccumulatorKind kind, Halide::Type input, Halide::Type result,
                             const Settings& settings);

}  // namespace halation::generators::reduce
