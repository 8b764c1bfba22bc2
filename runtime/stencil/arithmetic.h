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

// No smaller than any magnitude of an integer type.
double range_of(int type);

// Whether the result must be the correctly rounded quotient of an exact sum.
bool is_exact(const Window& window, Types types);

// How far weights may be from a product of factors, so that the result stays within its bound.
double separation_tolerance(const Window& window, Types types);

// The type that a sum or a gradient is worked out in: f32, f64, or i64 for a sum.
int working_type(const Window& window, Types types);

// Half the distance from 1 to the next float.
double unit_of(int type);

// The share of its terms' magnitudes by which one line of so many weights may be off.
double line_tolerance(const Window& window, Types types, size_t taps);

// The first that a kernel `serves`: both ends as they are wanted, or the input alone, or neither.
// What no kernel converts is copied to or from the sum's type.
template <class Serves>
Types kernel_types(Types wanted, int sum, const Serves& serves) {
  for (const Types types : {wanted, Types{wanted.input, sum}, Types{sum, sum}}) {
    if (serves(types)) return types;
  }
  return {sum, sum};
}

// The same filter for floats, scaled so that no partial sum is larger than it need be. The divisor
// is 1 unless dividing last keeps whole numbers exact.
Window scaled_for_floats(Window window);

// 1 over the divisor, as two numbers of this float type and of its sign.
// generators/stencil/elements.h has their use.
std::array<double, 2> reciprocal_parts(double divisor, int type);

// For a kernel that divides a sum of this type.
template <class Arguments>
void give_divisor(Arguments& arguments, double divisor, int sum) {
  arguments.divisor = divisor;
  arguments.reciprocal = reciprocal_parts(divisor, sum == HALATION_F64 ? sum : HALATION_F32);
}

// An exact sum of u8 values in 16 bits, which has twice as many lanes as f32.
struct NarrowSum {
  int result;
  uint64_t bias = 0;
  Reciprocal reciprocal{};

  template <class Arguments>
  void give_to(Arguments& arguments) const {
    arguments.bias = bias;
    reciprocal.fill(arguments);
  }
};

std::optional<NarrowSum> narrow_sum_for(const Window& window, Types types);

// Where that sum is a mean: a multiple of 2^-23 by which it rounds as its quotient does.
std::optional<double> mean_scale_for(const Window& window);

// Whether an exact mean of u8, u16 or i16, into the same type, suits the kernels that add up in
// i32.
bool sums_in_i32(const Window& window, Types types);

// Whether the sum is an exact one of 64-bit integers, whose halves can be added up apart.
bool sums_in_halves(const Window& window, Types types);

// A weight for a kernel's table: in the low bytes of a word. Integers wrap.
uint64_t word_of(double value, int type);

}  // namespace halation::detail::stencil
