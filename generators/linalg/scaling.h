// The last step of addmv and GEMM.
#pragma once

#include <Halide.h>

namespace halation::generators::linalg {

// alpha * sum + beta * addend. Without `has_addend` the second term is absent, whatever it holds.
struct Scaling {
  Halide::Expr alpha, beta, has_addend;

  // `sum` should be a Func's value, since strict floats would cost it its FMAs.
  [[nodiscard]] Halide::Expr operator()(const Halide::Expr& sum, const Halide::Expr& addend) const {
    return strict_float(select(has_addend, alpha * sum + beta * addend, alpha * sum));
  }
};

}  // namespace halation::generators::linalg
