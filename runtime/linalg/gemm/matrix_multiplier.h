// Halide's kernels for GEMM.
#pragma once

#include "runtime/linalg/multiply.h"

namespace halation::detail::linalg {

extern const Multiplier matrix_multiplier;

}  // namespace halation::detail::linalg
