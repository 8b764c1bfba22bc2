// Windows of many weights, which the CPU takes by the Fourier transform wherever that keeps the
// bound.
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

Tensor fractions(Random& random, const Shape& window) {
  Tensor weights = random.integers(window, -300, 900);
  for (Number& weight : weights.values) weight /= 256 * static_cast<Number>(weights.values.size());
  return weights;
}

TEST_CASE("dense weights on both sides of the size from which they are transformed", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_I16, HALATION_F16, HALATION_F32);
  Random random(type);
  for (const int64_t side : {9, 14, 21, 34}) {
    const Shape window{side, side + random.between(0, 2)};
    Shape shape{random.between(90, 110), random.between(100, 130)};
    if (random.one_in(3)) shape = {50, 101, 3};
    StencilOptions options = random_options(random, window);
    options.channels = HALATION_CHANNELS_LAST;
    CAPTURE(type, shape, window, options.border);
    require_as_reference(random.tensor(shape, type), type, fractions(random, window), options);
  }
}

TEST_CASE("transformed sums of integers are exact, with ties to even", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_I32);
  const int64_t divisor = GENERATE(1, 2, 1000);
  Random random(type);
  const Tensor image = random.tensor({70, 140, random.between(1, 2)}, type);
  StencilOptions options(HALATION_BORDER_WRAP);
  options.divisor = static_cast<double>(divisor);
  CAPTURE(type, divisor);
  require_as_reference(image, Array(image, type), random.integers({25, 27}, -3, 3),
                       Array(image.shape, HALATION_I32), options);
}

TEST_CASE("many weights keep a NaN, a huge value and a blank within their windows", "[stencil]") {
  const Number odd = GENERATE(nan, infinity, 0x1p100, 0.0);
  Random random(1);
  Tensor image = random.integers({200, 190}, 1, 1000);
  for (int64_t y = 0; y < (odd == 0 ? 40 : 1); ++y) std::fill_n(&image.values[190 * y], 40, odd);
  CAPTURE(odd);
  require_as_reference(image, HALATION_F32, fractions(random, {31, 31}));
}

TEST_CASE("many weights along one axis, and along three", "[stencil]") {
  const auto [shape, window] = GENERATE(table<Shape, Shape>({{{30000}, {501}},
                                                             {{40, 600}, {1, 400}},
                                                             {{600, 70}, {400, 1}},
                                                             {{22, 22, 22}, {11, 11, 11}},
                                                             {{200, 16, 64}, {300, 1, 1}}}));
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  Random random(type);
  CAPTURE(type, shape, window);
  require_as_reference(random.tensor(shape, type), type, fractions(random, window),
                       {HALATION_BORDER_SYMMETRIC});
}

}  // namespace
}  // namespace halation::test
