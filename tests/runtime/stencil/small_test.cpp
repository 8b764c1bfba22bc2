// Windows of up to 5x5, on images large enough for the kernels that pack their elements.
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

// The constant border is the one that the CPU pads.
StencilOptions two_borders(Random& random) {
  StencilOptions options(HALATION_BORDER_EDGE, 77);
  return options.set_borders({borders[random.between(0, 4)], borders[random.between(0, 4)]});
}

TEST_CASE("small windows over bytes, in whole words and not", "[stencil]") {
  const Shape shape = GENERATE(Shape{21, 3136}, Shape{21, 1056, 3}, Shape{21, 784, 4},
                               Shape{21, 3135}, Shape{21, 1055, 3}, Shape{22000, 1, 3});
  Random random(static_cast<int>(shape[1]));
  const Tensor image = random.tensor(shape, HALATION_U8);
  for (const Filter& filter : {box(3), box(5), binomial(3), binomial(5), box(4), gaussian(0.5),
                               sharpen(), laplace4(), erode(3), dilate(5), median(3)}) {
    CAPTURE(shape, filter.kind, filter.parameter);
    require_as_reference(image, HALATION_U8, filter, two_borders(random));
  }
  for (const int64_t side : {3, 5}) {
    CAPTURE(shape, side);
    StencilOptions options = two_borders(random);
    options.divisor = 90;
    require_as_reference(image, HALATION_U8, random.integers({side, side}, 1, 4), options);
  }
  const Array input(image, HALATION_U8);
  require_as_reference(image, input, sobel_x(), Array(shape, HALATION_I16), two_borders(random));
  require_as_reference(image, input, laplace(), Array(shape, HALATION_I16), two_borders(random));
  const Tensor signs = random.tensor(shape, HALATION_I8);
  require_as_reference(signs, HALATION_I8, random.pick({dilate(3), median(3)}),
                       two_borders(random));
}

TEST_CASE("small windows over wider elements", "[stencil]") {
  const halation_type type =
      GENERATE(HALATION_U16, HALATION_I16, HALATION_F16, HALATION_F32, HALATION_F64);
  const Shape shape = GENERATE(Shape{21, 3136}, Shape{19, 75, 2});
  Random random(type);
  Tensor image = random.tensor(shape, type);
  if (reference::is_real(type)) sprinkle(random, image, 500, {nan, -nan, infinity, -infinity});
  for (const Filter& filter : {box(3), box(5), binomial(3), binomial(5), laplace(), laplace4(),
                               erode(3), dilate(5), median(3), box({1, 4})}) {
    CAPTURE(type, shape, filter.kind, filter.parameter);
    require_as_reference(image, type, filter, two_borders(random));
  }
  for (const int64_t side : {3, 5}) {
    CAPTURE(type, shape, side);
    StencilOptions options = two_borders(random);
    options.divisor = 90;
    require_as_reference(image, type, random.integers({side, side}, 1, 4), options);
  }
}

TEST_CASE("the ends of rows, at every width near a vector's and at heights past one", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_I16, HALATION_F32);
  const auto vector = static_cast<int64_t>(32 / halation_type_size(type));
  Random random(type);
  for (const int64_t least : {vector, 2 * vector}) {
    for (int64_t width = least - 1; width <= least + 5; ++width) {
      const Shape shape{random.between(60, 70), width};
      const Tensor image = random.tensor(shape, type);
      for (const Filter& filter : {box(3), random.pick({box(5), median(5)})}) {
        CAPTURE(type, shape, filter.kind, filter.parameter);
        require_as_reference(image, type, filter, two_borders(random));
      }
    }
  }
}

TEST_CASE("small blurs skip NaN", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  const Shape shape = GENERATE(Shape{21, 3136}, Shape{19, 75, 2});
  Random random(type);
  Tensor image = random.integers(shape, -100, 100);
  sprinkle(random, image, 2, {nan});
  sprinkle(random, image, 300, {infinity});
  for (const Filter& filter : {box(3), box(Footprint::cross()), binomial(5)}) {
    CAPTURE(type, shape, filter.kind, filter.parameter);
    StencilOptions options = two_borders(random);
    options.nan_rule = HALATION_NAN_SKIP;
    require_as_reference(image, type, filter, options);
  }
}

TEST_CASE("every mean of bytes in pairs is rounded exactly", "[stencil]") {
  // Two columns take every pair of values.
  Tensor image = Tensor::filled({256, 512}, 0);
  for (size_t index = 0; index < image.values.size(); ++index) {
    image.values[index] = static_cast<Number>(index % 2 == 0 ? index / 512 : index / 2 % 256);
  }
  for (const int divisor : {2, 3, 180, 181, 183, 256}) {
    CAPTURE(divisor);
    StencilOptions options;
    options.divisor = divisor;
    require_as_reference(image, HALATION_U8, Tensor{{2}, {Number(divisor - 1), 1}}, options);
  }
}

}  // namespace
}  // namespace halation::test
