// Products through cuBLAS, which alone reaches the tensor cores. It is opened on first use.
#pragma once

#include "halation/gemm.h"
#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

// Whether cuBLAS is there, and takes these types and layouts. The product is on the GPU.
bool cublas_takes(const Product& product);

// False, with the output untouched, where no cuBLAS starts on this GPU. Unless it is asked for,
// none is started in a stream that is being captured, or fails for want of memory.
bool multiply_with_cublas(Call& call, const Product& product, const Factors& factors,
                          halation_math math, bool is_asked_for);

}  // namespace halation::detail::linalg
