// Matrix products as their definition reads.
#pragma once

#include <complex>
#include <optional>

#include "tests/reference/tensor.h"

namespace halation::reference {

using Complex = std::complex<Number>;

// alpha * (left @ right) + beta * addend. Each is [batch, rows, columns, parts], where the last
// axis holds a real number, or the two parts of a complex one. Axes of extent 1 are repeated.
Exact product(const Tensor& left, const Tensor& right, const std::optional<Tensor>& addend,
              Complex alpha, Complex beta);

}  // namespace halation::reference
