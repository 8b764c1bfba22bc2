#include "generators/common/rounding.h"

#include <bit>

#include "generators/common/float_bits.h"

namespace halation::generators {

using namespace Halide;

namespace {

// Rounds `quotient`, which is within one of sum / divisor, to the nearest, with ties to even.
Expr correct_quotient(const Expr& quotient, const Expr& sum, const Expr& divisor) {
  const Expr twice_remainder = (sum - quotient * divisor) * 2;
  const Expr odd = quotient & 1;
  return quotient + cast(sum.type(), twice_remainder + odd > divisor) -
         cast(sum.type(), twice_remainder - odd < -divisor);
}

bool is_half(Type type) {
  return type.is_float() && type.bits() == 16;
}

// A float that rounds to a few digits as the value would.
Expr as_float_to_round(const Expr& value) {
  if (value.type().is_float()) return value;
  if (value.type().bits() <= 16) return cast<float>(value);
  if (value.type().bits() == 32) return cast<double>(value);
  // The low bits, which f64 may drop, only decide whether a large value is a tie.
  constexpr int low_bits = 0x7ff;
  const Expr low = value & low_bits;
  const Expr sticky = (value - low) | ((low + low_bits) & (low_bits + 1));
  const Expr high = cast<int32_t>(value >> 32);
  return cast<double>(select(high == 0 || (value < 0 && high == -1), value, sticky));
}

}  // namespace

Expr store_as(Type type, const Expr& value) {
  if (type == value.type()) return value;
  if (is_half(value.type())) return store_as(type, from_half(value));
  // An integer that f32 has to round is infinite as f16 anyway.
  if (type == Float(16)) return to_half(type, value.type().is_float() ? value : cast<float>(value));
  if (type == BFloat(16)) return to_half(type, as_float_to_round(value));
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

Expr store_number_as(Type type, const Expr& value) {
  // Adding this rounds to a whole number, and leaves it in the low bits.
  constexpr float carrier = 0x1.8p23F;
  constexpr auto zero = std::bit_cast<int32_t>(carrier);
  // Clamped as an integer: NVIDIA's assembler converts a float whose low bits are stored directly.
  return cast(type, clamp(bits_of(strict_float(value + carrier)), zero + cast<int32_t>(type.min()),
                          zero + cast<int32_t>(type.max())));
}

Expr divide_and_store(Type type, const Expr& sum, const Expr& divisor) {
  // strict_float() covers all that is inside it; the sum is a Func's value, so it keeps its FMAs.
  if (sum.type().is_float()) return store_as(type, strict_float(sum / divisor));
  return store_as(type, correct_quotient(sum / divisor, sum, divisor));
}

Expr divide_and_store(Type type, const Expr& sum, const Reciprocal& by) {
  const Expr raised = sum + by.addend;
  const Expr half_up = mul_shift_right(raised, by.multiplier, sum.type().bits()) >> by.shift;
  const Expr even = half_up & ~cast(sum.type(), 1);
  return saturating_cast(type, select(half_up * by.even_divisor == raised, even, half_up));
}

}  // namespace halation::generators
