// Exact integers of any size, as formulas whose every node fits in 64 bits.
//
// Each operation is one node where the ranges allow, so a pipeline pays for width only where it
// needs it. Nothing after the checker knows of limbs.
#pragma once

#include <functional>

#include "compiler/ir/graph.h"

namespace halation::compiler {

// One node of any range, or digits from the least significant. Those are from 0 to 2^23 - 1, but
// for the last, which has the sign. So a limb of each of an array's 2^40 elements adds up in i64.
using Limbs = std::vector<Value>;

inline constexpr int limb_bits = 23;
inline constexpr Wide radix = Wide{1} << limb_bits;

// An end at `saturated` or beyond only says that the integer may be so large.
Range bounds(const Limbs& integer);

// Throws Overflow past limits::integer_bits.
class Integers {
 public:
  explicit Integers(Graph& graph) : graph_(&graph) {}

  [[nodiscard]] Limbs constant(Wide value) const;
  // Any Op from add to maximum, but for divide.
  [[nodiscard]] Limbs apply(Op op, const Limbs& a, const Limbs& b) const;
  [[nodiscard]] Value compare(Op op, const Limbs& a, const Limbs& b) const;
  [[nodiscard]] Limbs select(Value test, const Limbs& a, const Limbs& b) const;
  [[nodiscard]] Limbs abs(const Limbs& a) const;
  [[nodiscard]] Limbs clamped(const Limbs& a, const Range& range) const;

  // The nearest f64.
  [[nodiscard]] Value real(const Limbs& a) const;
  // Of an f64 that is a whole number, and no larger than so many limbs hold.
  [[nodiscard]] Limbs whole(Value real, size_t limbs) const;
  // The low 64 bits, as an i64.
  [[nodiscard]] Value low_word(const Limbs& a) const;

  // `add_up` is given the term, and if that throws Overflow each of its limbs.
  [[nodiscard]] Limbs summed(const Limbs& term, const std::function<Value(Value)>& add_up) const;
  // The minimum or the maximum over the variables.
  [[nodiscard]] Limbs extreme(Op op, const std::vector<int>& bound, const Limbs& term) const;

  // At least so many, even where one node would do.
  [[nodiscard]] Limbs digits(const Limbs& a, size_t least = 1) const;

 private:
  struct Division {
    Limbs quotient, remainder;
  };

  [[nodiscard]] Value make(Op op, Value a, Value b) const { return graph_->make(op, {a, b}); }
  [[nodiscard]] Value make(Op op, Value a, Wide b) const { return make(op, a, graph_->integer(b)); }
  [[nodiscard]] Value place_value(size_t place) const;
  // Of parts that may pass the radix.
  [[nodiscard]] Limbs carried(const Limbs& parts) const;
  // With as few limbs as hold the range that it is known to have.
  [[nodiscard]] Limbs narrowed(Limbs a, const Range& known) const;
  [[nodiscard]] Limbs product(const Limbs& a, const Limbs& b) const;
  // Within a few roundings.
  [[nodiscard]] Value roughly(const Limbs& a) const;
  // The nearest whole number to an f64 that is at most the radix.
  [[nodiscard]] Value nearest_digit(Value real) const;

  // In long_division.cpp.
  [[nodiscard]] Division divided_by_short(const Limbs& a, Value divisor) const;
  [[nodiscard]] Division divided(const Limbs& a, const Limbs& b) const;
  [[nodiscard]] Limbs division(Op op, const Limbs& a, const Limbs& b) const;

  Graph* graph_;
};

// What `make` returns, or null if a range in it would pass 64 bits.
Value if_it_fits(const std::function<Value()>& make);

}  // namespace halation::compiler
