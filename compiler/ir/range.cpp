#include "compiler/ir/range.h"

#include <algorithm>

namespace halation::compiler {
namespace {

Wide product(Wide first, Wide second) {
  Wide result = 0;
  if (!__builtin_mul_overflow(first, second, &result)) {
    return std::clamp(result, -saturated, saturated);
  }
  return (first < 0) == (second < 0) ? saturated : -saturated;
}

Range corners(const Range& first, const Range& second, Wide (*apply)(Wide, Wide)) {
  const auto [low, high] =
      std::minmax({apply(first.low, second.low), apply(first.low, second.high),
                   apply(first.high, second.low), apply(first.high, second.high)});
  return {low, high};
}

}  // namespace

Range hull(const Range& first, const Range& second) {
  return {std::min(first.low, second.low), std::max(first.high, second.high)};
}

Range intersection(const Range& first, const Range& second) {
  return {std::max(first.low, second.low), std::min(first.high, second.high)};
}

Range operator+(const Range& first, const Range& second) {
  return {first.low + second.low, first.high + second.high};
}

Range operator-(const Range& first, const Range& second) {
  return {first.low - second.high, first.high - second.low};
}

Range operator*(const Range& first, const Range& second) {
  return corners(first, second, product);
}

Range magnitudes(const Range& range) {
  return {std::max({range.low, -range.high, Wide{0}}), std::max(range.high, -range.low)};
}

bool is_known(Wide end) {
  return -saturated / 2 < end && end < saturated / 2;
}

bool is_known(const Range& range) {
  return is_known(range.low) && is_known(range.high);
}

Wide floor_divide(Wide dividend, Wide divisor) {
  if (divisor == 0) return 0;
  return (dividend / divisor) - (dividend % divisor != 0 && (dividend < 0) != (divisor < 0));
}

Wide modulo(Wide dividend, Wide divisor) {
  return divisor == 0 ? 0 : dividend - (floor_divide(dividend, divisor) * divisor);
}

Wide rounded_divide(Wide dividend, Wide divisor) {
  if (divisor < 0) return rounded_divide(-dividend, -divisor);
  const Wide below = floor_divide(dividend, divisor);
  return below + ((2 * modulo(dividend, divisor)) + (below & 1) > divisor);
}

Range quotients(const Range& dividend, const Range& divisor, Wide (*divide)(Wide, Wide)) {
  if (divisor.low > 0 || divisor.high < 0) return corners(dividend, divisor, divide);
  Range all;
  if (divisor.low < 0) all = hull(all, corners(dividend, {divisor.low, -1}, divide));
  if (divisor.high > 0) all = hull(all, corners(dividend, {1, divisor.high}, divide));
  return all;
}

Range remainders(const Range& dividend, const Range& divisor) {
  if (dividend.size() == 1 && divisor.size() == 1) {
    const Wide only = modulo(dividend.low, divisor.low);
    return {only, only};
  }
  Range all{std::min<Wide>(divisor.low + 1, 0), std::max<Wide>(divisor.high - 1, 0)};
  if (dividend.low >= 0) all.high = std::min(all.high, dividend.high);
  return all;
}

bool is_integer(halation_type type) {
  return type <= HALATION_I64;
}

Range range_of(halation_type type) {
  const Wide count = Wide{1} << (8 * contract::type_size(type));
  if (contract::type_name(type)[0] == 'u') return {0, count - 1};
  return {-count / 2, (count / 2) - 1};
}

std::optional<halation_type> narrowest_type(const Range& range) {
  for (const halation_type type : {HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16,
                                   HALATION_I32, HALATION_U32, HALATION_I64, HALATION_U64}) {
    if (range_of(type).contains(range)) return type;
  }
  return std::nullopt;
}

std::string decimal(Wide value) {
  if (value < 0) return "-" + decimal(-value);
  return (value > 9 ? decimal(value / 10) : "") + static_cast<char>('0' + (value % 10));
}

}  // namespace halation::compiler
