#include "generators/stencil/elementwise.h"

#include "generators/common/float_bits.h"

namespace halation::generators::stencil {

using namespace Halide;

Expr number_or_zero(const Expr& value) {
  return reinterpret(value.type(), select(has_nan_bits(value), 0, bits_of(value)));
}

Expr one_if_number(const Expr& value) {
  return select(has_nan_bits(value), cast(value.type(), 0), cast(value.type(), 1));
}

Elementwise split_numbers(const ImageParam& input) {
  Elementwise e;
  const Expr value = input(e.x, e.y, e.z);
  e.output(e.x, e.y, e.z, e.plane) =
      select(e.plane == 0, number_or_zero(value), one_if_number(value));
  return e;
}

Elementwise join_numbers(const ImageParam& planes, const Expr& gain) {
  Elementwise e;
  e.output(e.x, e.y, e.z) =
      strict_float(planes(e.x, e.y, e.z, 0) / planes(e.x, e.y, e.z, 1) * gain);
  return e;
}

Elementwise split_halves(const ImageParam& input, const Expr& flip) {
  Elementwise e;
  const Expr value = input(e.x, e.y, e.z) ^ flip;
  e.output(e.x, e.y, e.z, e.plane) = cast<uint32_t>(select(e.plane == 0, value >> 32, value));
  return e;
}

// Long division, with digits of 32 bits.
Elementwise join_halves(const ImageParam& planes, const Expr& bias, const Expr& divisor,
                        const Expr& is_signed) {
  Elementwise e;
  const Expr base = Expr(int64_t{1} << 32);
  const Expr low = planes(e.x, e.y, e.z, 1);
  const Expr high = planes(e.x, e.y, e.z, 0) + bias + (low >> 32);
  const Expr first = high / divisor;
  const Expr rest = (high - first * divisor) * base + (low & (base - 1));
  const Expr second = rest / divisor;
  const Expr rounded =
      second + cast<int64_t>((rest - second * divisor) * 2 + (second & 1) > divisor);
  const Expr upper = first + (rounded >> 32);

  const Expr least = select(is_signed, -base / 2, 0);
  const auto joined = [&](const Expr& top, const Expr& bottom) {
    return (cast<uint64_t>(top) << 32) | cast<uint64_t>(bottom & (base - 1));
  };
  e.output(e.x, e.y, e.z) = select(upper < least, joined(least, base - base), upper >= least + base,
                                   joined(least + base - 1, base - 1), joined(upper, rounded));
  return e;
}

Elementwise difference(const ImageParam& a, const ImageParam& b, const Expr& flip, Type result) {
  Elementwise e;
  const Expr first = a(e.x, e.y, e.z);
  const Expr second = b(e.x, e.y, e.z);
  if (a.type() != UInt(64)) {
    e.output(e.x, e.y, e.z) =
        result.is_float() ? strict_float(first - second) : saturating_sub(first, second);
    return e;
  }
  const Expr distance = absd(first ^ flip, second ^ flip);
  const Expr is_negative = (first ^ flip) < (second ^ flip);
  if (result.is_float()) {
    e.output(e.x, e.y, e.z) = cast(result, distance) * cast(result, select(is_negative, -1, 1));
    return e;
  }
  const Expr most = cast<uint64_t>(result.max());
  const Expr most_below = result.is_int() ? most + 1 : cast<uint64_t>(0);
  e.output(e.x, e.y, e.z) =
      reinterpret(result, select(is_negative, ~min(distance, most_below) + 1, min(distance, most)));
  return e;
}

}  // namespace halation::generators::stencil
