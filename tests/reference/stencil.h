// The stencils as their definitions read, one element at a time. They share no code with the
// kernels or the runtime. The options' region and steps are ignored.
#pragma once

#include "halation/filters.hpp"
#include "tests/reference/tensor.h"

namespace halation::reference {

Exact stencil(const Tensor& input, const Tensor& weights, const halation_stencil_options& options);

// A footprint is dense, and of u8. An opening or a closing has no interior border.
Exact filter(const Tensor& input, const Filter& named, const halation_stencil_options& options);

Tensor outer_product(const std::vector<Numbers>& lines);

}  // namespace halation::reference
