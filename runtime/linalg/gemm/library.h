// Chooses between cuBLAS and Halide's kernels.
#pragma once

#include "halation/gemm.h"
#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

// As multiply(). Returns the library that ran.
halation_library multiply_by_library(Call& call, const Product& product, const Factors& factors,
                                     const halation_gemm_options& options);

}  // namespace halation::detail::linalg
