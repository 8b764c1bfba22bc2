#include "runtime/core/reciprocal.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace halation::detail {

std::optional<Reciprocal> reciprocal_for(double largest_sum, double divisor, int bits) {
  // Sums of 32 bits are signed.
  const double limit = std::ldexp(1, std::min(bits, 31));
  const double largest = largest_sum + (divisor / 2);
  if (std::max(largest + 1, divisor) >= limit) return std::nullopt;
  const auto whole = static_cast<uint64_t>(divisor);
  if (whole == 1) return Reciprocal{1, ~uint64_t{0}, 0, 0};

  const auto shift = static_cast<uint64_t>(std::bit_width(whole - 1) - 1);
  const uint64_t unit = uint64_t{1} << (bits + shift);
  const uint64_t multiplier = (unit + whole - 1) / whole;
  if (static_cast<uint64_t>(largest) * (multiplier * whole - unit) >= unit) return std::nullopt;
  return Reciprocal{whole / 2, multiplier, shift, whole % 2 == 0 ? whole : 0};
}

}  // namespace halation::detail
