#include "generators/stencil/elements.h"

#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

Type key_type(Type element) {
  return element.bits() == 8 ? UInt(8) : Int(element.bits());
}

Elements as_keys(Type element, const Keys& keys, Type lane) {
  const Type key = key_type(element);
  if (!element.is_float()) {
    const Expr flip = cast(lane, reinterpret(key, keys.flip));
    return {[=](const Expr& value) { return cast(lane, reinterpret(key, value)) ^ flip; },
            [=](const Expr& found) { return reinterpret(element, cast(key, found ^ flip)); }};
  }
  const Type bits = UInt(element.bits());
  // A negative float's magnitude runs backwards.
  const auto mirrored = [=](const Expr& value) {
    const Expr sign = reinterpret(bits, reinterpret(key, value) >> (element.bits() - 1));
    return value ^ (sign & keys.magnitude);
  };
  return {[=](const Expr& value) {
            const Expr ordered = mirrored(reinterpret(bits, value)) ^ keys.flip;
            return cast(lane, reinterpret(key, ordered + keys.rotation));
          },
          [=](const Expr& found) {
            const Expr ordered = reinterpret(bits, cast(key, found)) - keys.rotation;
            return reinterpret(element, mirrored(ordered ^ keys.flip));
          }};
}

Expr Quotient::of(const Expr& sum) const {
  // The name keeps strict_float() from the sum, which would lose its FMAs.
  return with_name(sum, [&](const Expr& total) {
    if (fma.empty()) return branch(divisor == 1, total, strict_float(total / divisor));
    return library_call(fma, {total, high, strict_float(total * low)});
  });
}

Elements as_floats(Type sum, Type result, const Quotient& quotient, bool converts_halves) {
  const auto stored = [=](const Expr& value) {
    if (sum != Float(32)) return store_as(result, value);
    if (result == Float(16) && converts_halves) return cast(result, value);
    // The runtime sums integers in f32 only where nothing can overflow.
    return result.is_float() ? store_as(result, value) : store_number_as(result, value);
  };
  return {[=](const Expr& element) { return widened_to(sum, element, converts_halves); },
          [=](const Expr& total) { return with_name(quotient.of(total), stored); }};
}

Elements as_integers(const Expr& divisor) {
  return {std::identity(),
          [=](const Expr& sum) { return divide_and_store(sum.type(), sum, divisor); }};
}

// Adding the carrier rounds to a whole number, and leaves it in the low bits. A sum that f32 cannot
// hold gets an estimate first, and then what remains is divided exactly.
Elements as_means(Type result, const Quotient& quotient) {
  const Expr carrier = 0x1.8p23F;
  const auto plus_quotient = [=](const Expr& start, const Expr& sum) {
    return with_name(quotient.of(cast<float>(sum)), [&](const Expr& share) {
      return with_name(start, [&](const Expr& whole) { return strict_float(whole + share); });
    });
  };
  const auto whole_of = [=](const Expr& carried) { return bits_of(carried) - bits_of(carrier); };
  return {[](const Expr& element) { return cast<int32_t>(element); },
          [=](const Expr& sum) {
            if (result.bits() == 8)
              return saturating_cast(result, whole_of(plus_quotient(carrier, sum)));
            const Expr estimate = cast<float>(sum) * (1 / quotient.divisor) + carrier;
            const Expr rest = sum - whole_of(estimate) * cast<int32_t>(quotient.divisor);
            return saturating_cast(result, whole_of(plus_quotient(estimate, rest)));
          }};
}

Elements as_odd_means(Type element, Type sum, int count) {
  return {[=](const Expr& value) { return cast(sum, value); },
          [=](const Expr& total) {
            if (element.bits() == 8) return saturating_cast(element, (total + count / 2) / count);
            const float share = 1 / static_cast<float>(count);
            return cast(element, bits_of(cast<float>(total) * share + 0x1.8p23F));
          }};
}

Elements as_narrow(Type result, const std::optional<NarrowDivisor>& divisor) {
  return {[](const Expr& element) { return cast<uint16_t>(element); },
          [=](const Expr& sum) {
            if (!divisor) return cast(result, sum);
            const Expr positive = saturating_sub(sum + divisor->bias, divisor->bias);
            return divide_and_store(result, positive, divisor->reciprocal);
          }};
}

}  // namespace halation::generators::stencil
