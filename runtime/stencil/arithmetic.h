// Chooses the type that a stencil computes in, and puts its numbers in the kernels' form.
#pragma once

#include <optional>

#include "runtime/core/reciprocal.h"
#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

struct Types {
  int input, output;

  bool operator==(const Types&) const = default;
};

// Whether the result must be the correctly rounded quotient of an exact sum.
bool is_exact(const Window& window, Types types);

// How far weights may be from a product of factors, so that the result stays within its bound.
double separation_tolerance(const Window& window, Types types);

// The type that holds the window's elements and what is made of them: f32, f64, or i64 for a sum.
int working_type(const Window& window, Types types);

// The same filter for floats, scaled so that no partial sum is larger than it need be. The divisor
// is 1 unless dividing last keeps whole numbers exact.
Window scaled_for_floats(Window window);

// The reciprocal of runtime/core/reciprocal.h, for the window's sum of u8 values.
std::optional<Reciprocal> reciprocal_for(const Window& window, int bits);

// Whether a sum of u8 values, times 1 over the divisor in f32, rounds as the exact quotient does.
bool f32_reciprocal_is_exact(const Window& window);

// A weight for a kernel's table: in the low bytes of a word. Integers wrap.
uint64_t word_of(double value, int type);

}  // namespace halation::detail::stencil
