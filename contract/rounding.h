// How one number is stored as an element: to nearest with ties to even, saturated, and NaN as the
// integer 0. The runtime does this to a fill value and the compiler to a constant. Kernels follow
// the same rule, through generators/common/rounding.h, and a test holds the two together.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "contract/elements.h"

namespace halation::contract {

// Unlike nearbyint(), this does not follow the thread's rounding mode.
inline double nearest_whole(double value) {
  return std::isfinite(value) ? value - std::remainder(value, 1.0) : value;
}

// f16 or bf16.
struct HalfFormat {
  static constexpr uint64_t sign = 0x8000;

  explicit HalfFormat(int type)
      : fraction(type_info(type).digits - 1), bias((1 << (14 - fraction)) - 1) {}

  [[nodiscard]] uint64_t infinity() const { return sign - (uint64_t{1} << fraction); }

  [[nodiscard]] uint64_t bits_of(double size) const {
    if (std::isnan(size)) return infinity() | (uint64_t{1} << (fraction - 1));
    if (std::isinf(size)) return infinity();
    // A significand that rounds up to 2 carries into the exponent's field.
    const int exponent = std::max(std::ilogb(size), 1 - bias);
    const double significand = nearest_whole(std::ldexp(size, fraction - exponent));
    return std::min(infinity(), (static_cast<uint64_t>(exponent + bias - 1) << fraction) +
                                    static_cast<uint64_t>(significand));
  }

  [[nodiscard]] double size_of(uint64_t bits) const {
    if (bits > infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (bits == infinity()) return std::numeric_limits<double>::infinity();
    const uint64_t field = std::max<uint64_t>(bits >> fraction, 1);
    return std::ldexp(static_cast<double>(bits - ((field - 1) << fraction)),
                      static_cast<int>(field) - bias - fraction);
  }

  int fraction, bias;
};

// A value stored as a real `type`, in the low bytes of the result.
inline uint64_t stored_bits(double value, int type) {
  if (type == HALATION_F64) return std::bit_cast<uint64_t>(value);
  if (type == HALATION_F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (is_float(type)) {
    return HalfFormat(type).bits_of(std::abs(value)) | (std::signbit(value) ? HalfFormat::sign : 0);
  }
  if (value == 0 || std::isnan(value)) return 0;
  const TypeInfo info = type_info(type);
  const double whole = nearest_whole(value);
  const double end = std::ldexp(1.0, info.digits);
  if (whole >= end) return ~uint64_t{0} >> (64 - info.digits);
  if (whole >= 0) return static_cast<uint64_t>(whole);
  const auto negative = static_cast<int64_t>(info.is_signed ? std::max(whole, -end) : 0);
  return static_cast<uint64_t>(negative) & (~uint64_t{0} >> (64 - (8 * info.size)));
}

// What such bits read back as.
inline double stored_value(uint64_t bits, int type) {
  if (type == HALATION_F64) return std::bit_cast<double>(bits);
  if (type == HALATION_F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (is_float(type)) {
    const double size = HalfFormat(type).size_of(bits % HalfFormat::sign);
    return (bits & HalfFormat::sign) != 0 ? -size : size;
  }
  if (!type_info(type).is_signed) return static_cast<double>(bits);
  const size_t unused = 64 - (8 * type_size(type));
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace halation::contract
