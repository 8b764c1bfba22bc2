// Sums, products, minima and maxima, for a pipeline's own kernels and for those that join them.
#pragma once

#include <Halide.h>

#include "runtime/pipeline/program.h"

namespace halation::pipeline {

Halide::Expr identity(halation_program_fold fold, Halide::Type type);

// Integers wrap, and a NaN is passed on.
Halide::Expr combine(halation_program_fold fold, const Halide::Expr& first,
                     const Halide::Expr& second);

}  // namespace halation::pipeline
