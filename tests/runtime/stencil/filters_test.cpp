// The named filters.
#include <cmath>

#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

TEST_CASE("the named filters have their stated weights", "[stencil]") {
  const auto require_weights = [](const Filter& filter, const Tensor& weights, double divisor) {
    Tensor impulse = Tensor::filled(weights.shape, 0);
    impulse.values[impulse.values.size() / 2] = divisor;
    StencilOptions options(HALATION_BORDER_CONSTANT);
    options.convolve = 1;
    const Array output(weights.shape, HALATION_I32);
    stencil(Array(impulse, HALATION_I32), filter, output, options, execution());
    require_values(output, weights.values);
  };
  require_weights(box(3), Tensor::filled({3, 3}, 1), 9);
  require_weights(binomial(3), {{3, 3}, {1, 2, 1, 2, 4, 2, 1, 2, 1}}, 16);
  require_weights(sobel_x(), {{3, 3}, {-1, 0, 1, -2, 0, 2, -1, 0, 1}}, 1);
  require_weights(sobel_y(), {{3, 3}, {-1, -2, -1, 0, 0, 0, 1, 2, 1}}, 1);
  require_weights(sobel(), {{3, 3}, {141, 200, 141, 200, 0, 200, 141, 200, 141}}, 100);
  require_weights(laplace(), {{3, 3}, {0, 1, 0, 1, -4, 1, 0, 1, 0}}, 1);
  require_weights(sharpen(), {{3, 3}, {0, -1, 0, -1, 5, -1, 0, -1, 0}}, 1);
  require_weights(laplace4(), cross({-1, 16, -60, 16, -1}), 12);
  require_weights(gaussian(0.5), {{5}, {264, 106'451, 786'571, 106'451, 264}}, 1e6);
}

TEST_CASE("every filter under every border, on the tuned types", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Shape shape = GENERATE(Shape{35, 272}, Shape{17, 43, 3});
  const Tensor image = Random(2).tensor(shape, type);
  for (const Filter& filter :
       {box(3), box(6), binomial(5), gaussian(0.9), sobel_x(), sobel_y(), sobel(), laplace(),
        sharpen(), laplace4(), median(3), median(4), median(5), erode(3), dilate(7)}) {
    for (const halation_border border : borders) {
      CAPTURE(type, shape, filter.kind, filter.parameter, border);
      require_as_reference(image, type, filter, {border, 77});
    }
  }
}

TEST_CASE("each type that has kernels of its own, and its widenings", "[stencil]") {
  using Ends = std::pair<halation_type, halation_type>;
  const auto [from, to] =
      GENERATE(Ends{HALATION_U16, HALATION_U16}, Ends{HALATION_I16, HALATION_I16},
               Ends{HALATION_F16, HALATION_F16}, Ends{HALATION_F64, HALATION_F64},
               Ends{HALATION_U8, HALATION_I16}, Ends{HALATION_U8, HALATION_F32},
               Ends{HALATION_U16, HALATION_F32}, Ends{HALATION_I16, HALATION_F32});
  const Shape shape = GENERATE(Shape{39, 203}, Shape{18, 43, 3});
  Random random(6);
  const Tensor image = random.tensor(shape, from);
  // Exact sums of 16 bits fit f32 up to box(11).
  for (const Filter& filter : {box(11), box(12), binomial(5), gaussian(1.1), sobel_x(), sharpen(),
                               laplace4(), median(3), median(5), median(6), erode(3), dilate(8)}) {
    const StencilOptions options(borders[random.between(0, 5)], 77);
    CAPTURE(from, to, shape, filter.kind, filter.parameter, options.border);
    require_as_reference(image, Array(image, from), filter, Array(shape, to), options);
  }
}

TEST_CASE("bytes into i16 saturate, on both sides of what 16 bits add up", "[stencil]") {
  const Number weight = GENERATE(-129, -128, 128, 129);
  const Tensor image{{2, 2}, {0, 1, 254, 255}};
  const Array output(image.shape, HALATION_I16);
  stencil(Array(image, HALATION_U8), on_host({{1, 1}, {weight}}), output, {}, execution());
  require_values(output,
                 {0, weight, 254 * weight, std::clamp<Number>(255 * weight, -32768, 32767)});
}

// One peak shows the whole window, so no level of a long one may leave a gap or reach too far.
TEST_CASE("a maximum of every length spreads a peak over exactly its window", "[stencil]") {
  const bool along_rows = GENERATE(false, true);
  constexpr int64_t length = 600, peak = 300;
  Tensor line = Tensor::filled({length, 2}, 0);
  line.values[2 * peak] = 9;
  // With one axis it is a row of two channels, and with two axes it is two columns.
  const Array input(line, HALATION_U16), output(line.shape, HALATION_U16);
  Random random(7);
  for (int size = 1; size <= 290; ++size) {
    StencilOptions options;
    options.axes = along_rows ? 1 : 2;
    options.anchor[0] = random.between(0, size - 1);
    Numbers expected(line.values.size());
    for (int64_t at = peak + options.anchor[0] - size + 1; at <= peak + options.anchor[0]; ++at) {
      expected[2 * at] = 9;
      if (!along_rows && size > 1) expected[(2 * at) + 1] = 9;
    }
    CAPTURE(along_rows, size, options.anchor[0]);
    stencil(input, dilate(size), output, options, execution());
    require_values(output, expected);
  }
}

TEST_CASE("long minima and maxima agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 24));
  Random random(seed);
  const halation_type type = random_input_type(random);
  const bool is_volume = random.one_in(4);
  const int size = static_cast<int>(is_volume ? random.between(12, 19) : random.between(20, 70));
  const Shape shape = is_volume ? Shape{9, 6, 21} : random.pick({Shape{9, 140}, Shape{75, 7, 3}});
  StencilOptions options = random_options(random, Shape(is_volume ? 3 : 2, size));
  options.axes = is_volume ? 3 : 2;
  options.channels = HALATION_CHANNELS_LAST;
  Tensor image = random.tensor(shape, type);
  if (reference::is_real(type) && random.one_in(2)) image.values.back() = nan;
  CAPTURE(seed, type, shape, size, options.border);
  require_as_reference(image, type, random.pick({erode(size), dilate(size)}), options);
}

TEST_CASE("the 3x3 median of bytes, on wide and narrow images", "[stencil]") {
  const Shape shape = GENERATE(Shape{83, 800}, Shape{83, 801}, Shape{40, 16}, Shape{40, 3});
  const Tensor image = Random(5).tensor(shape, HALATION_U8);
  for (const halation_border border : borders) {
    CAPTURE(shape, border);
    require_as_reference(image, HALATION_U8, median(3), {border, 77});
  }
}

Filter random_filter(Random& random, int axes) {
  const int size = static_cast<int>(random.between(1, axes == 3 ? 5 : 9));
  const Filter filter = random.pick({box(size), binomial(size), gaussian(size / 8.0), sobel_x(),
                                     sobel_y(), sobel(), laplace(), sharpen(), laplace4(),
                                     median(size), median(size), erode(size), dilate(size)});
  const bool is_2d = filter.kind == HALATION_FILTER_SOBEL || filter.kind == HALATION_FILTER_SOBEL_Y;
  return is_2d && axes != 2 ? sobel_x() : filter;
}

TEST_CASE("random filters agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 400));
  Random random(seed);
  const int axes = random.pick({1, 2, 2, 2, 3});
  Shape shape{random.between(1, random.pick({8, 150}))};
  while (std::ssize(shape) < axes)
    shape.insert(shape.begin(), random.between(1, axes == 2 ? 25 : 7));
  if (random.one_in(2)) shape.push_back(random.between(1, 4));
  const halation_type from = random_input_type(random);
  const halation_type to = random.one_in(3) ? random.any_type() : from;
  const Filter filter = random_filter(random, axes);
  const bool sized = filter.parameter >= 1 && filter.kind != HALATION_FILTER_GAUSSIAN;
  StencilOptions options =
      random_options(random, Shape(axes, sized ? static_cast<int64_t>(filter.parameter) : 1));
  options.axes = axes;
  CAPTURE(seed, shape, from, to, filter.kind, filter.parameter, options.border);

  const Tensor image = random.tensor(shape, from);
  require_as_reference(image, Array(image, from, random.layout(shape)), filter,
                       Array(shape, to, random.layout(shape)), options);
}

TEST_CASE("NaN, infinity and extreme floats in the filters that are not sums", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_F32, HALATION_F64);
  const Number scale = GENERATE(1e-35L, 1, 1e35L);
  Random random(3);
  Tensor image = random.tensor({20, 90}, type);
  for (Number& value : image.values) {
    value = random.one_in(60) ? random.pick({nan, -nan, infinity, -infinity})
                              : reference::stored(value * (type == HALATION_F16 ? 1 : scale), type);
  }
  for (const Filter& filter : {median(2), median(3), median(5), erode(3), dilate(4), sobel()}) {
    CAPTURE(type, scale, filter.kind, filter.parameter);
    require_as_reference(image, type, filter);
  }
}

TEST_CASE("order statistics of windows far larger than the image", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_I16, HALATION_F32);
  Random random(4);
  StencilOptions options(HALATION_BORDER_REFLECT101);
  require_as_reference(random.tensor({3, 4}, type), type, median(255), options);
  options.axes = 1;
  for (const Filter& filter : {erode(255), dilate(254)}) {
    require_as_reference(random.tensor({700, 3}, type), type, filter, options);
  }
  // Past what 16 bits count.
  options.axes = 3;
  require_as_reference(random.tensor({2, 3, 4}, type), type, median(41), options);
}

TEST_CASE("a binomial filter of any size keeps a flat image flat", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_F32);
  const int size = GENERATE(11, 13, 27, 29, 57, 58, 101, 255, 3000);
  CAPTURE(type, size);
  const Tensor flat = Tensor::filled({3, 40}, 255);
  const Array output(flat.shape, type);
  stencil(Array(flat, type), binomial(size), output, {}, execution());
  require_close(output, {flat, flat}, type == HALATION_F32 ? 1024 * f32_unit : 0);
}

}  // namespace
}  // namespace halation::test
