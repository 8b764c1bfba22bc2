#include "generators/common/rounding.h"

namespace halation {

using namespace Halide;

namespace {

Expr bits_of(const Expr& value) {
  return reinterpret(Int(value.type().bits()), value);
}

Expr magnitude_bits(const Expr& value) {
  return bits_of(value) & Int(value.type().bits()).max();
}

// Rounds `quotient`, which is within one of sum / divisor, to the nearest, with ties to even.
Expr correct_quotient(const Expr& quotient, const Expr& sum, const Expr& divisor) {
  const Expr twice_remainder = (sum - quotient * divisor) * 2;
  const Expr odd = quotient & 1;
  return quotient + cast(sum.type(), twice_remainder + odd > divisor) -
         cast(sum.type(), twice_remainder - odd < -divisor);
}

}  // namespace

Expr sort_key(const Expr& value) {
  return select(bits_of(value) < 0, -magnitude_bits(value), magnitude_bits(value));
}

Expr has_nan_bits(const Expr& value) {
  const Expr infinity =
      value.type().bits() == 32 ? Expr(0x7f800000) : Expr(int64_t{0x7ff0000000000000});
  return magnitude_bits(value) > infinity;
}

Expr store_as(Type type, const Expr& value) {
  if (type == value.type()) return value;
  if (type.is_float()) return strict_float(cast(type, value));
  if (!value.type().is_float()) return saturating_cast(type, value);

  // Without SSE4.1, round() goes through an integer, which large values overflow. Those are whole.
  const Expr whole_from = value.type().bits() == 32 ? Expr(0x1p23F) : Expr(0x1p52);
  const Expr rounded = select(magnitude_bits(value) < bits_of(whole_from), round(value), value);
  // The type's largest value may round up as a float, so test for it before casting.
  const Expr lowest = cast(value.type(), type.min());
  const Expr highest = cast(value.type(), type.max());
  return select(has_nan_bits(value), cast(type, 0), strict_float(rounded >= highest), type.max(),
                strict_float(rounded <= lowest), type.min(), cast(type, rounded));
}

Expr divide_and_store(Type type, const Expr& sum, const Expr& divisor) {
  if (sum.type().is_float()) {
    // strict_float() covers all that is inside it; the sum is a Func's value, so it keeps its FMAs.
    return store_as(type, strict_float(sum / divisor));
  }
  if (sum.type().bits() == 32 && type.bits() <= 16) {
    // No vector unit divides integers. An f32 estimate is within one of any result that fits.
    const Expr estimate = cast<float>(sum) * (1.0F / cast<float>(divisor)) + 0.5F;
    const Expr bounded = clamp(estimate, cast<float>(type.min()), cast<float>(type.max()));
    return store_as(type, correct_quotient(cast<int32_t>(floor(bounded)), sum, divisor));
  }
  return store_as(type, correct_quotient(sum / divisor, sum, divisor));
}

}  // namespace halation
