#include "generators/stencil/fourier.h"

#include <numbers>

#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

struct Complex {
  Expr real, imaginary;

  Complex operator+(const Complex& b) const { return {real + b.real, imaginary + b.imaginary}; }
  Complex operator-(const Complex& b) const { return {real - b.real, imaginary - b.imaginary}; }
  Complex operator*(const Complex& b) const {
    return {real * b.real - imaginary * b.imaginary, real * b.imaginary + imaginary * b.real};
  }
};

using Column = std::vector<Complex>;

// Clockwise, by up to three eighths.
Complex turned(const Complex& value, size_t eighths) {
  if (eighths == 0) return value;
  if (eighths >= 2) return turned({value.imaginary, -value.real}, eighths - 2);
  const Expr root = constant(value.real.type(), std::numbers::sqrt2 / 2);
  return {(value.real + value.imaginary) * root, (value.imaginary - value.real) * root};
}

// Of 1, 2, 4 or 8 values.
Column transformed(const Column& values) {
  if (values.size() == 1) return values;
  std::array<Column, 2> halves;
  for (size_t index = 0; index < values.size(); ++index) halves[index % 2].push_back(values[index]);
  const Column even = transformed(halves[0]);
  const Column odd = transformed(halves[1]);
  Column result(values.size());
  for (size_t index = 0; index < even.size(); ++index) {
    const Complex term = turned(odd[index], 8 * index / values.size());
    result[index] = even[index] + term;
    result[index + even.size()] = even[index] - term;
  }
  return result;
}

PatchStep patch_of(Type type) {
  PatchStep s;
  s.output(s.x, s.y, s.z, Var("part")) = undef(type);
  return s;
}

}  // namespace

PatchStep butterflies(const ImageParam& roots, int radix, const Expr& span, bool is_inverse,
                      int columns) {
  PatchStep s = patch_of(roots.type());
  const Expr width = extent_of(s.output, 0);
  const Expr height = extent_of(s.output, 1);
  const Expr block = span * radix;
  const RDom& at = s.domain =
      RDom(0, columns, 0, width / columns, 0, span, 0, height / block, "butterfly");
  const Expr x = below(at[1] * columns + at[0], width);
  const auto row = [&](int member) { return below(at[3] * block + member * span + at[2], height); };
  const auto twiddle = [&](Column& values) {
    for (int member = 1; member < radix; ++member) {
      const Expr root = at[2] * (roots.height() / block) * member;
      values[member] = values[member] *
                       Complex{read_in_range(roots, {0, root}), read_in_range(roots, {1, root})};
    }
  };

  // With its parts swapped before and after, a transform is its inverse.
  const int real = is_inverse ? 1 : 0;
  Column values(radix);
  for (int member = 0; member < radix; ++member) {
    values[member] = {s.output(x, row(member), s.z, real), s.output(x, row(member), s.z, 1 - real)};
  }
  if (is_inverse) twiddle(values);
  values = transformed(values);
  if (!is_inverse) twiddle(values);

  std::vector<Expr> rows, parts, results;
  for (int member = 0; member < radix; ++member) {
    rows.insert(rows.end(), 2, row(member));
    parts.insert(parts.end(), {real, 1 - real});
    results.insert(results.end(), {values[member].real, values[member].imaginary});
  }
  s.output(x, scatter(rows), s.z, scatter(parts)) = gather(results);
  return s;
}

PatchStep times_spectrum(const ImageParam& spectrum, int columns) {
  PatchStep s = patch_of(spectrum.type());
  const Expr width = extent_of(s.output, 0);
  s.domain = RDom(0, columns, 0, width / columns, "frequency");
  const Expr x = below(s.domain[1] * columns + s.domain[0], width);
  const Complex product = Complex{s.output(x, s.y, s.z, 0), s.output(x, s.y, s.z, 1)} *
                          Complex{spectrum(x, s.y, s.z, 0), spectrum(x, s.y, s.z, 1)};
  s.output(x, s.y, s.z, scatter(0, 1)) = gather(product.real, product.imaginary);
  return s;
}

Magnitudes magnitudes(const ImageParam& input, int columns) {
  Magnitudes m;
  const Type bits = Int(input.type().bits());
  const Tuple nothing(bits.max(), cast(bits, 0));
  const auto include = [](FuncRef range, const Expr& least, const Expr& greatest) {
    range = Tuple(min(range[0], least), max(range[1], greatest));
  };
  const RDom& at = m.over_input = RDom(0, groups_in(input.width(), columns), 0, input.height(), 0,
                                       input.dim(2).extent(), "element");
  const Expr x = min(at[0] * columns, input.width() - columns) + m.lane;
  const Expr magnitude = magnitude_bits(read_in_range(input, {x, at[1], at[2]}));
  m.in_lanes(m.lane) = nothing;
  include(m.in_lanes(m.lane), magnitude, magnitude);

  const RDom lane(0, columns);
  m.found() = nothing;
  include(m.found(), m.in_lanes(lane)[0], m.in_lanes(lane)[1]);
  m.output(m.lane) = reinterpret(input.type(), mux(m.lane, {m.found()[0], m.found()[1]}));
  return m;
}

Elementwise whole_quotients(const ImageParam& input, const Expr& divisor) {
  Elementwise e;
  // Adding this rounds to a whole number.
  const Expr carrier(0x1.8p52);
  e.output(e.x, e.y, e.z) = strict_float((input(e.x, e.y, e.z) + carrier - carrier) / divisor);
  return e;
}

}  // namespace halation::generators::stencil
