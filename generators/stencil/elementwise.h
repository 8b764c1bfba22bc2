// The steps around a filter that work on one element at a time. Planes are (x, y, z, plane).
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

struct Elementwise : ImageVars {
  Halide::Var plane{"plane"};
  Halide::Func output{"elements"};
};

Halide::Expr number_or_zero(const Halide::Expr& value);
Halide::Expr one_if_number(const Halide::Expr& value);

// Those two, as planes.
Elementwise split_numbers(const Halide::ImageParam& input);
// The mean of the numbers, from sums of those planes.
Elementwise join_numbers(const Halide::ImageParam& planes, const Halide::Expr& gain);

// Two planes of u32: the high and low halves of a u64, after `flip`.
Elementwise split_halves(const Halide::ImageParam& input, const Halide::Expr& flip);
// The rounded quotient of the 96-bit sum that i64 sums of those planes make, once `bias` is added
// to the high one. It saturates as an i64 or a u64. The divisor is under 2^30.
Elementwise join_halves(const Halide::ImageParam& planes, const Halide::Expr& bias,
                        const Halide::Expr& divisor, const Halide::Expr& is_signed);

// a - b, which saturates. u64 is taken after `flip`, so that it serves i64 too.
Elementwise difference(const Halide::ImageParam& a, const Halide::ImageParam& b,
                       const Halide::Expr& flip, Halide::Type result);

}  // namespace halation::generators::stencil
