// The stencils as their definitions read, one element at a time. They share no code with the
// kernels or the runtime. The options' region and steps are ignored.
#pragma once

#include "halation/stencil.h"
#include "tests/reference/tensor.h"

namespace halation::reference {

Exact stencil(const Tensor& input, const Tensor& weights, const halation_stencil_options& options);

// `kind` is a halation_filter_kind.
Exact filter(const Tensor& input, int kind, double parameter,
             const halation_stencil_options& options);

Tensor outer_product(const std::vector<Numbers>& lines);

}  // namespace halation::reference
