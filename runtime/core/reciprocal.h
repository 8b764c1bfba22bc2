// Division by a multiplication, which generators/common/rounding.h carries out.
#pragma once

#include <cstdint>
#include <optional>

namespace halation::detail {

struct Reciprocal {
  uint64_t addend, multiplier, shift, even_divisor;

  // For a kernel that takes them by these names.
  template <class Arguments>
  void fill(Arguments& arguments) const {
    arguments.addend = addend;
    arguments.multiplier = multiplier;
    arguments.shift = shift;
    arguments.even_divisor = even_divisor;
  }
};

// The scalars that divide any sum from 0 to `largest_sum` in `bits` bits. Nothing where the sum or
// the divisor is too large for that.
std::optional<Reciprocal> reciprocal_for(double largest_sum, double divisor, int bits);

}  // namespace halation::detail
