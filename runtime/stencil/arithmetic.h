// Chooses the type that a stencil computes in, and puts its numbers in that kernel's form.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/stencil/window.h"

namespace halation::detail {

struct Arithmetic {
  int element;      // what the kernel reads and writes: u8, f32, i64 or f64
  int accumulator;  // the type of the numbers below
  // One word for each tap, with the value in its low bytes, as a kernel's scalar argument.
  std::vector<uint64_t> weights;
  uint64_t divisor;
};

Arithmetic choose_arithmetic(const Window& window, int input_type, int output_type);

}  // namespace halation::detail
