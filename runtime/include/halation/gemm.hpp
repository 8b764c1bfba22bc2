// C++ over gemm.h.
#pragma once

#include <complex>
#include <optional>

#include "halation/core.hpp"
#include "halation/gemm.h"

namespace halation {

struct GemmOptions : halation_gemm_options {
  GemmOptions() : halation_gemm_options(halation_gemm_defaults()) {}
  GemmOptions(std::complex<double> product_scale, std::complex<double> c_scale) : GemmOptions() {
    alpha = product_scale.real();
    alpha_imag = product_scale.imag();
    beta = c_scale.real();
    beta_imag = c_scale.imag();
  }
};

// output = alpha * op(a) @ op(b) + beta * c, where an absent `c` is zero. Returns the library that
// ran.
inline halation_library gemm(const View& a, const View& b, const std::optional<View>& c,
                             const View& output, GemmOptions options = {},
                             const Execution& execution = {}) {
  int32_t ran = 0;
  if (options.ran == nullptr) options.ran = &ran;
  check(halation_gemm(&a, &b, c ? &*c : nullptr, &output, &options, &execution));
  return static_cast<halation_library>(*options.ran);
}

// That of the output.
inline Shape gemm_shape(const View& a, const View& b, const GemmOptions& options = {}) {
  halation_view product{};
  check(halation_gemm_shape(&a, &b, &options, &product));
  return View(product).extents();
}

inline size_t gemm_workspace(const View& a, const View& b, const std::optional<View>& c,
                             const View& output, const GemmOptions& options = {},
                             const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_gemm_workspace(&a, &b, c ? &*c : nullptr, &output, &options, &execution, &bytes));
  return bytes;
}

}  // namespace halation
