// How results are stored: round to nearest, ties to even, saturate, and NaN as the integer 0.
#pragma once

#include <Halide.h>

namespace halation {

Halide::Expr store_as(Halide::Type type, const Halide::Expr& value);

// The quotient, stored as `type`. The divisor is positive where it is an integer, and then the
// result is exact. For 32-bit integers, |sum| + divisor must stay under 2^30.
Halide::Expr divide_and_store(Halide::Type type, const Halide::Expr& sum,
                              const Halide::Expr& divisor);

// A float's bits as an integer that sorts as the float does, with both zeros at 0. Comparing these
// is exact even where the compiler assumes that there is no NaN or the device flushes denormals.
Halide::Expr sort_key(const Halide::Expr& value);

Halide::Expr has_nan_bits(const Halide::Expr& value);

}  // namespace halation
