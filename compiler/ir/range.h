// The values that an integer may take, and the element types that hold them.
#pragma once

#include <optional>
#include <string>

#include "contract/elements.h"

namespace halation::compiler {

__extension__ using Wide = __int128;

// Products of ranges stop here.
inline constexpr Wide saturated = Wide{1} << 100;

// Both ends are included.
struct Range {
  Wide low = 0, high = 0;

  [[nodiscard]] bool contains(const Range& other) const {
    return low <= other.low && other.high <= high;
  }
  [[nodiscard]] Wide size() const { return high - low + 1; }
  auto operator<=>(const Range&) const = default;
};

Range hull(const Range& first, const Range& second);
Range intersection(const Range& first, const Range& second);
Range operator+(const Range& first, const Range& second);
Range operator-(const Range& first, const Range& second);
Range operator*(const Range& first, const Range& second);
Range magnitudes(const Range& range);
// Whether it is too small to have saturated.
bool is_known(Wide end);
bool is_known(const Range& range);

// These three give 0 for a divisor of 0. The last rounds to nearest, with ties to even.
Wide floor_divide(Wide dividend, Wide divisor);
Wide modulo(Wide dividend, Wide divisor);
Wide rounded_divide(Wide dividend, Wide divisor);

Range quotients(const Range& dividend, const Range& divisor, Wide (*divide)(Wide, Wide));
Range remainders(const Range& dividend, const Range& divisor);

bool is_integer(halation_type type);
Range range_of(halation_type type);
// Nothing where no type holds the range. Of two as narrow, bytes and shorts are unsigned.
std::optional<halation_type> narrowest_type(const Range& range);

std::string decimal(Wide value);

}  // namespace halation::compiler
