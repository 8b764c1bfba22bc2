// How results are stored: round to nearest, ties to even, saturate, and NaN as the integer 0.
#pragma once

#include <Halide.h>

namespace halation::generators {

Halide::Expr store_as(Halide::Type type, const Halide::Expr& value);

// The same in fewer steps, for a float that is never NaN and an integer type of up to 16 bits.
Halide::Expr store_number_as(Halide::Type type, const Halide::Expr& value);

// The quotient, stored as `type`. The divisor is positive where it is an integer, and then the
// result is exact.
Halide::Expr divide_and_store(Halide::Type type, const Halide::Expr& sum,
                              const Halide::Expr& divisor);

// A division as a multiplication, since no vector unit or GPU divides integers.
// runtime/core/reciprocal.cpp works these out.
struct Reciprocal {
  Halide::Expr addend, multiplier, shift;
  Halide::Expr even_divisor;  // 0 for an odd one, which has no ties
};

// `sum` has the Reciprocal's type, which is unsigned.
Halide::Expr divide_and_store(Halide::Type type, const Halide::Expr& sum, const Reciprocal& by);

}  // namespace halation::generators
