// C++ over addmv.h.
#pragma once

#include <complex>
#include <optional>

#include "halation/addmv.h"
#include "halation/core.hpp"

namespace halation {

struct AddmvOptions : halation_addmv_options {
  AddmvOptions() : halation_addmv_options(halation_addmv_defaults()) {}
  AddmvOptions(std::complex<double> product_scale, std::complex<double> self_scale)
      : AddmvOptions() {
    alpha = product_scale.real();
    alpha_imag = product_scale.imag();
    beta = self_scale.real();
    beta_imag = self_scale.imag();
  }
};

// An absent `self` is zero.
inline void addmv(const std::optional<View>& self, const View& mat, const View& vec,
                  const View& output, const AddmvOptions& options = {},
                  const Execution& execution = {}) {
  check(halation_addmv(self ? &*self : nullptr, &mat, &vec, &output, &options, &execution));
}

inline size_t addmv_workspace(const std::optional<View>& self, const View& mat, const View& vec,
                              const View& output, const AddmvOptions& options = {},
                              const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_addmv_workspace(self ? &*self : nullptr, &mat, &vec, &output, &options, &execution,
                                 &bytes));
  return bytes;
}

}  // namespace halation
