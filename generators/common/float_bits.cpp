#include "generators/common/float_bits.h"

namespace halation {

using namespace Halide;

namespace {

constexpr int half_fraction = 10;
constexpr int half_bias = 15;
constexpr int half_infinity = 0x7c00;
constexpr int half_nan = 0x7e00;
constexpr int half_sign = 0x8000;

Expr flip_if_negative(const Expr& bits) {
  return bits ^ ((bits >> (bits.type().bits() - 1)) & bits.type().max());
}

}  // namespace

Expr bits_of(const Expr& value) {
  return reinterpret(Int(value.type().bits()), value);
}

Expr magnitude_bits(const Expr& value) {
  return bits_of(value) & Int(value.type().bits()).max();
}

Expr infinity_bits(Type type) {
  return type.bits() == 32 ? Expr(0x7f800000) : Expr(int64_t{0x7ff0000000000000});
}

Expr has_nan_bits(const Expr& value) {
  return magnitude_bits(value) > infinity_bits(value.type());
}

Expr sort_key(const Expr& value) {
  return select(bits_of(value) < 0, -magnitude_bits(value), magnitude_bits(value));
}

Expr order_key(const Expr& value) {
  return value.type().is_float() ? flip_if_negative(bits_of(value)) : value;
}

Expr from_order_key(Type type, const Expr& key) {
  return type.is_float() ? reinterpret(type, flip_if_negative(key)) : cast(type, key);
}

Expr to_half(const Expr& value) {
  const Type type = value.type();
  const int fraction = type.bits() == 32 ? 23 : 52;
  const int bias = type.bits() == 32 ? 127 : 1023;
  const int dropped = fraction - half_fraction;
  const Expr one = cast(Int(type.bits()), 1);
  const auto power_of_two = [&](int exponent) { return (one * (bias + exponent)) << fraction; };

  const Expr magnitude = min(magnitude_bits(value), power_of_two(half_bias + 1));
  const Expr rounding = (one << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1);
  const Expr normal = (magnitude - power_of_two(-half_bias) + rounding) >> dropped;
  // The last place of this number is worth the smallest f16, so adding it rounds to a multiple.
  const Expr carrier = power_of_two(dropped + 1 - half_bias);
  const Expr denormal =
      bits_of(strict_float(reinterpret(type, magnitude) + reinterpret(type, carrier))) - carrier;
  const Expr bits = select(has_nan_bits(value), one * half_nan,
                           magnitude < power_of_two(1 - half_bias), denormal, normal);
  const Expr sign = (bits_of(value) >> (type.bits() - 16)) & half_sign;
  return reinterpret(Float(16), cast<uint16_t>(bits | sign));
}

Expr from_half(const Expr& value) {
  const Expr bits = cast<int32_t>(reinterpret<uint16_t>(value));
  const Expr magnitude = bits & (half_sign - 1);
  const Expr widened = magnitude << (23 - half_fraction);
  const Expr result =
      select(magnitude < (1 << half_fraction), bits_of(cast<float>(magnitude) * 0x1p-24F),
             magnitude >= half_infinity, widened | infinity_bits(Float(32)),
             widened + ((127 - half_bias) << 23));
  return reinterpret<float>(cast<uint32_t>(result) | (cast<uint32_t>(bits & half_sign) << 16));
}

}  // namespace halation
