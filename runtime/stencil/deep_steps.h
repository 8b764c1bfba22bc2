// Several steps of a small sum of floats in one pass, on CUDA.
#pragma once

#include <algorithm>

#include "kernels/stencil_table.h"
#include "runtime/stencil/layout.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {

struct DeepSteps {
  // Whether it has a kernel for these images, which are whole and of one shape.
  [[nodiscard]] bool suits(const Images& images) const;
  void run(const Launcher& launcher, const Border& border, const Images& images) const;

  kernels::Steps::Operation operation;
  int type;
  tuning::stencil::cuda::Steps tile;
  kernels::Steps arguments{};
};

// With the weights and the divisor of the kernel that takes a single step.
template <class Single>
DeepSteps deep_steps(kernels::Steps::Operation operation, int type, int reach,
                     const Single& single) {
  const bool is_volume = operation == kernels::Steps::Operation::star;
  DeepSteps deep{
      operation, type,
      tuning::stencil::cuda::steps(static_cast<int>(halation_type_size(type)), reach, is_volume)};
  std::ranges::copy(single.weight, deep.arguments.weight.begin());
  deep.arguments.divisor = single.divisor;
  deep.arguments.reciprocal = single.reciprocal;
  return deep;
}

}  // namespace halation::detail::stencil
