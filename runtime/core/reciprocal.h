// Division by a multiplication, which generators/common/rounding.h carries out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace halation::detail {

// The scalars that divide any sum from 0 to `largest_sum` in `bits` bits. Nothing where the sum or
// the divisor is too large for that.
std::optional<std::array<uint64_t, 4>> reciprocal_for(double largest_sum, double divisor, int bits);

}  // namespace halation::detail
