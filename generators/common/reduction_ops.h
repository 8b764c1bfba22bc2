// Sums, products, minima and maxima, for a pipeline's own kernels and for those that join them.
#pragma once

#include <Halide.h>

#include "contract/program_op.h"

namespace halation::generators {

Halide::Expr identity(halation_program_op op, Halide::Type type);

// Integers wrap, and a NaN is passed on.
Halide::Expr combine(halation_program_op op, const Halide::Expr& first, const Halide::Expr& second);

}  // namespace halation::generators
