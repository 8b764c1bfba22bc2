// Weighted sums with the caller's own weights.
#include <cmath>

#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

TEST_CASE("windows up to 5x5, on wide and narrow images", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Shape shape = GENERATE(Shape{67, 528}, Shape{19, 176, 3}, Shape{131, 149},
                               Shape{37, 101, 3}, Shape{16, 4}, Shape{17, 1}, Shape{18, 2, 3});
  Random random(5);
  const Tensor image = random.tensor(shape, type);
  for (const Tensor& weights :
       {cross({-1, 4, 9, 2, 1}), reference::outer_product({{1, 4, -6, 0, 2}, {3, 1, 2, 5, 1}}),
        random.integers({3, 3}, -2, 9), random.integers({5, 5}, -2, 9)}) {
    for (const halation_border border : borders) {
      CAPTURE(type, shape, weights.shape, border);
      StencilOptions options(border, 200);
      options.divisor = static_cast<double>(random.between(20, 90));
      options.margin[1] = shape[1] / 8;
      require_as_reference(image, Array(image, type, random.dense_layout()), weights,
                           Array(shape, type, random.dense_layout()), options);
    }
  }
}

TEST_CASE("separable windows up to 5x5, on larger 8-bit images", "[stencil]") {
  const Shape shape = GENERATE(Shape{83, 800}, Shape{83, 801}, Shape{83, 272, 3}, Shape{83, 267, 3},
                               Shape{83, 201, 4}, Shape{33'000, 2});
  Random random(10);
  const Tensor image = random.tensor(shape, HALATION_U8);
  const Tensor weights = reference::outer_product({{1, 4, -6, 0, 7}, {3, 1, 2, 5, 1}});
  for (const halation_border border : borders) {
    CAPTURE(shape, border);
    StencilOptions options(border, 200);
    options.divisor = random.pick({64.0, 64.0, 45.0, 81.0, 70.0});
    require_as_reference(image, HALATION_U8, weights, options);
  }
}

TEST_CASE("the seven-point star on volumes", "[stencil]") {
  const Shape shape =
      GENERATE(Shape{21, 37, 160}, Shape{5, 17, 67}, Shape{4, 16, 9, 2}, Shape{2, 3, 4});
  Random random(8);
  const Tensor volume = random.tensor(shape, HALATION_F32);
  Tensor weights = Tensor::filled({3, 3, 3}, 0);
  for (const int tap : {4, 10, 12, 13, 14, 16, 22}) weights.values[tap] = tap - 11;
  for (const halation_border border : borders) {
    CAPTURE(shape, border);
    require_as_reference(volume, HALATION_F32, weights, {border, 3});
  }
  weights.values[4] = 0;
  require_as_reference(volume, HALATION_F32, weights);
}

// Dense, sparse, or a product of lines, and whole or not.
Tensor random_weights(Random& random, const Shape& shape) {
  const auto numbers = [&](const Shape& extents) {
    Tensor values = random.integers(extents, random.pick({-3, 0, 1}), random.pick({1, 4, 4, 300}));
    if (random.one_in(5)) values.values[0] = 0.3;
    return values;
  };
  if (random.one_in(2)) return numbers(shape);
  std::vector<Numbers> lines;
  for (const int64_t side : shape) lines.push_back(numbers({side}).values);
  Tensor product = reference::outer_product(lines);
  for (Number& weight : product.values) weight = reference::stored(weight, HALATION_F64);
  // Nearly separable is not separable.
  if (random.one_in(5)) product.values.back() += 1;
  return product;
}

TEST_CASE("random stencils agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 600));
  Random random(seed);
  const int axes = random.pick({1, 2, 2, 2, 3});
  Shape shape{random.between(1, random.pick({8, 200}))};
  Shape window{random.between(1, 9)};
  for (int axis = 1; axis < axes; ++axis) {
    shape.insert(shape.begin(), random.between(1, axes == 2 ? 30 : 7));
    window.insert(window.begin(), random.between(1, axes == 2 ? 9 : 6));
  }
  if (random.one_in(2)) shape.push_back(random.between(1, 4));
  while (shape.size() < 5 && random.one_in(5)) shape.insert(shape.begin(), random.between(1, 3));
  const halation_type from = random_input_type(random);
  const halation_type to = random.one_in(3) ? random.any_type() : from;
  const Tensor weights = random_weights(random, window);
  StencilOptions options = random_options(random, window);
  options.axes = axes;
  options.divisor = random.pick({1.0, 2.0, 7.0, 48.0, 1000.0, -10.0, 2.5});
  CAPTURE(seed, shape, from, to, window, options.border);

  const Tensor image = random.tensor(shape, from);
  require_as_reference(image, Array(image, from, random.layout(shape)), weights,
                       Array(shape, to, random.layout(shape)), options);
}

TEST_CASE("windows far larger than the image, dense and separable", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32, HALATION_U32);
  Random random(9);
  const Tensor image = random.tensor({3, 5, 2}, type);
  const Tensor lines = reference::outer_product(
      {random.integers({255}, 1, 9).values, random.integers({255}, 0, 9).values});
  StencilOptions options(HALATION_BORDER_SYMMETRIC);
  options.divisor = 1.5e6;
  require_as_reference(image, type, lines, options);
  require_as_reference(image, type, random.integers({255, 255}, 0, 40), options);
}

TEST_CASE("lines of weights are their outer product", "[stencil]") {
  const int axes = GENERATE(1, 2, 3);
  Random random(axes);
  const Tensor image = random.tensor({9, 20, 70}, HALATION_U8);
  std::vector<Numbers> lines;
  std::vector<Array> arrays;
  for (int axis = 0; axis < axes; ++axis) {
    const Tensor line = random.integers({7 - axis}, -1, 5);
    lines.push_back(line.values);
    arrays.push_back(on_host(line));
  }
  StencilOptions options(HALATION_BORDER_WRAP);
  options.divisor = 6;
  const Array output(image.shape, HALATION_I32);
  stencil(Array(image, HALATION_U8), Separable({arrays.begin(), arrays.end()}), output, options,
          execution());
  options.axes = axes;
  require_close(output, reference::stencil(image, reference::outer_product(lines), options), 0);
}

TEST_CASE("every 8-bit quotient is rounded exactly", "[stencil]") {
  // The sums are 256 * a + b, or a multiple of that, for every a up to a limit and every b.
  const int scale = GENERATE(1, 127, 129, 30'001);
  const int high = GENERATE(1, 200);
  Tensor image = Tensor::filled({256, 512}, 0);
  for (size_t index = 0; index < image.values.size(); ++index) {
    image.values[index] = static_cast<Number>(index % 2 == 0 ? index / 512 : index / 2 % 256);
  }
  const Array input(image, HALATION_U8);
  const Tensor weights{{2}, {Number(high) * scale, Number(scale)}};
  for (const int divisor : {1, 2, 3, 7, 14, 100, 201, 256}) {
    CAPTURE(scale, high, divisor);
    StencilOptions options;
    options.divisor = (double{1} * divisor * scale) + (divisor == 100 ? 1 : 0);
    require_as_reference(image, input, weights, Array(image.shape, HALATION_U8), options);
  }
}

TEST_CASE("a mean of the largest floats does not overflow", "[stencil]") {
  const Tensor image = Tensor::filled({20, 70}, 0x1.8p127);
  for (const Filter& filter : {box(3), binomial(9), gaussian(2)}) {
    require_as_reference(image, HALATION_F32, filter);
  }
}

}  // namespace
}  // namespace halation::test
