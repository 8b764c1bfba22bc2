#include "generators/common/float_bits.h"

namespace halation::generators {

using namespace Halide;

namespace {

struct Format {
  int fraction, bias;
};

constexpr Format f16{10, 15}, bf16{7, 127}, f32{23, 127}, f64{52, 1023};
constexpr int half_sign = 0x8000;

Format format_of(Type type) {
  if (type.bits() == 16) return type.is_bfloat() ? bf16 : f16;
  return type.bits() == 32 ? f32 : f64;
}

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
  const Format format = format_of(type);
  return cast(Int(type.bits()), Expr(((2 * int64_t{format.bias}) + 1) << format.fraction));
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

Expr to_half(Type half, const Expr& value) {
  const Type type = value.type();
  const Format from = format_of(type);
  const Format to = format_of(half);
  const int dropped = from.fraction - to.fraction;
  const Expr one = cast(Int(type.bits()), 1);
  const auto power_of_two = [&](int exponent) {
    return (one * (from.bias + exponent)) << from.fraction;
  };

  const Expr magnitude = min(magnitude_bits(value), power_of_two(to.bias + 1));
  const Expr rounding = (one << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1);
  Expr bits = (magnitude - power_of_two(-to.bias) + rounding) >> dropped;
  if (to.bias < from.bias) {
    // The last place of this number is worth the smallest half, so adding it rounds to a multiple.
    const Expr carrier = power_of_two(dropped + 1 - to.bias);
    const Expr denormal =
        bits_of(strict_float(reinterpret(type, magnitude) + reinterpret(type, carrier))) - carrier;
    bits = select(magnitude < power_of_two(1 - to.bias), denormal, bits);
  }
  const int quiet_nan = half_sign - (1 << (to.fraction - 1));
  const Expr sign = (bits_of(value) >> (type.bits() - 16)) & half_sign;
  return reinterpret(half,
                     cast<uint16_t>(select(has_nan_bits(value), one * quiet_nan, bits) | sign));
}

Expr from_half(const Expr& value) {
  const Expr bits = cast<int32_t>(reinterpret<uint16_t>(value));
  const Expr magnitude = bits & (half_sign - 1);
  const Expr widened = magnitude << (f32.fraction - format_of(value.type()).fraction);
  constexpr int infinity = 0x7c00;
  // The sign goes apart for bf16 too: Halide misjudges the range of a u16 shifted into an i32's.
  const Expr result =
      value.type().is_bfloat()
          ? widened
          : select(magnitude < (1 << f16.fraction), bits_of(cast<float>(magnitude) * 0x1p-24F),
                   magnitude >= infinity, widened | infinity_bits(Float(32)),
                   widened + ((f32.bias - f16.bias) << f32.fraction));
  return reinterpret<float>(cast<uint32_t>(result) | (cast<uint32_t>(bits & half_sign) << 16));
}

bool converts_halves(const Target& target) {
  return target.features_any_of({Target::F16C, Target::CUDA});
}

Expr widened_to(Type type, const Expr& value, bool converts_halves) {
  const bool by_bits = value.type().is_bfloat() || (value.type() == Float(16) && !converts_halves);
  return by_bits ? from_half(value) : cast(type, value);
}

}  // namespace halation::generators
