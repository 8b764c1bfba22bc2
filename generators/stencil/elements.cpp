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

Elements as_floats(Type sum, Type result, const Quotient& quotient, bool converts_halves) {
  const auto stored = [=](const Expr& value) {
    if (sum != Float(32)) return store_as(result, value);
    if (result == Float(16) && converts_halves) return cast(result, value);
    // The runtime sums integers in f32 only where nothing can overflow.
    return result.is_float() ? store_as(result, value) : store_number_as(result, value);
  };
  const auto divided = [=](const Expr& total) {
    Expr scaled = quotient.scale.defined() ? strict_float(total * quotient.scale) : total;
    if (!quotient.divisor.defined()) return scaled;
    return branch(quotient.divisor == 1, scaled, strict_float(total / quotient.divisor));
  };
  // The names keep strict_float() from the sum, which would lose its FMAs.
  return {[=](const Expr& element) { return widened_to(sum, element, converts_halves); },
          [=](const Expr& total) { return with_name(with_name(total, divided), stored); }};
}

Elements as_integers(Type result, const Expr& divisor) {
  return {[=](const Expr& element) { return cast(divisor.type(), element); },
          [=](const Expr& sum) { return divide_and_store(result, sum, divisor); }};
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
