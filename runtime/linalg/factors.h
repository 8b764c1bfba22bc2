// Alpha and beta, which are numbers on the host or elements in the GPU's memory.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

struct Factor {
  std::complex<double> value;
  std::optional<View> on_device;  // has no axes, and replaces the value

  [[nodiscard]] bool is_zero() const { return !on_device && value == 0.0; }
};

struct Factors {
  Factor alpha, beta;

  [[nodiscard]] bool on_device() const { return alpha.on_device || beta.on_device; }
};

// A view on the host is read at once. `first` is one of the operands.
Factor read_factor(const char* name, std::complex<double> value, const halation_view* view,
                   const Operand& first);

// Reads the factors, drops an addend that beta makes nothing of, and checks the types. `operands`
// are the two that are multiplied and the output. The addend and factors on the GPU join them.
template <class Options>
Factors checked_factors(const Options& options, const char* addend_name,
                        std::optional<View>& addend, std::vector<Operand>& operands) {
  const Factors factors{read_factor("options.alpha", {options.alpha, options.alpha_imag},
                                    options.alpha_view, operands[0]),
                        read_factor("options.beta", {options.beta, options.beta_imag},
                                    options.beta_view, operands[0])};
  if (factors.beta.is_zero()) addend.reset();
  if (addend) operands.push_back({addend_name, *addend});
  check_types(operands);
  if (factors.alpha.on_device) operands.push_back({"options.alpha_view", *factors.alpha.on_device});
  if (factors.beta.on_device) operands.push_back({"options.beta_view", *factors.beta.on_device});
  return factors;
}

// Copies those that are on the device to their places in [alpha, beta].
void store_factors(const Launcher& launcher, const Factors& factors, const View& stored);

}  // namespace halation::detail::linalg
