#include "generators/stencil/median.h"

#include "generators/common/float_bits.h"

namespace halation::generators::stencil {

using namespace Halide;

Median median(const ImageParam& input, const std::array<Expr, 3>& size, const Expr& pixel_stride,
              bool skips_nan) {
  Median m;
  const Type type = input.type();
  const int bits = type.bits();
  const Type key = Int(bits);
  const Type count = UInt(std::max(bits, 16));
  m.across = RDom(0, size[0], "across");
  m.down = RDom(0, size[1], 0, size[2], "down");
  const Var dy("dy"), dz("dz");
  const Expr element = read_in_range(input, {m.x + m.across * pixel_stride, m.y + dy, m.z + dz});

  // A row is counted in lanes as narrow as the elements, which its 255 at most allow.
  const auto count_where = [&](const Expr& condition) -> Expr {
    Func row = m.along_rows.emplace_back("along_row");
    row(m.x, m.y, m.z, dy, dz) = cast(UInt(bits), 0);
    row(m.x, m.y, m.z, dy, dz) += cast(UInt(bits), condition);
    Func all = m.over_rows.emplace_back("over_rows");
    all(m.x, m.y, m.z) = cast(count, 0);
    all(m.x, m.y, m.z) += cast(count, row(m.x, m.y, m.z, m.down.x, m.down.y));
    return all(m.x, m.y, m.z);
  };

  // Keys are signed, which is the comparison that every instruction set has.
  const Expr sign = type.is_uint() ? key.min() : cast(key, 0);
  Expr element_key = type.is_float() ? order_key(element) : bits_of(element) ^ sign;
  Expr rank = cast(count, size[0] * size[1] * size[2] / 2);
  if (skips_nan) {
    // No guess is above a NaN's key, so with no number at all every bit is set, which is NaN.
    element_key = select(has_nan_bits(element), key.max(), element_key);
    Func half = m.found.emplace_back("half");
    half(m.x, m.y, m.z) = count_where(!has_nan_bits(element)) / 2;
    rank = half(m.x, m.y, m.z);
  }
  Expr so_far = key.min();
  for (int bit = bits - 1; bit >= 0; --bit) {
    const Expr guess = so_far ^ bits_of(cast(UInt(bits), 1) << bit);
    Func found = m.found.emplace_back("found");
    found(m.x, m.y, m.z) = select(count_where(element_key < guess) <= rank, guess, so_far);
    so_far = found(m.x, m.y, m.z);
  }
  if (!type.is_float()) {
    m.output(m.x, m.y, m.z) = reinterpret(type, so_far ^ sign);
    return m;
  }
  if (skips_nan) {
    m.output(m.x, m.y, m.z) = from_order_key(type, so_far);
    return m;
  }
  // The largest key is a NaN's.
  Func found = m.found.emplace_back("found");
  found(m.x, m.y, m.z) = select(count_where(has_nan_bits(element)) > 0, key.max(), so_far);
  m.output(m.x, m.y, m.z) = from_order_key(type, found(m.x, m.y, m.z));
  return m;
}

}  // namespace halation::generators::stencil
