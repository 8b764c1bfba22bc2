// Windows whose cost does not grow with them: boxes, extremes and wide Gaussians. The sizes run
// through every one at which the method, or a step of it, changes.
#include <cmath>

#include "schedules/tuning/stencil.h"
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

std::vector<int64_t> lengths() {
  std::vector<int64_t> all;
  for (int64_t length = 1; length <= 34; ++length) all.push_back(length);
  // The powers of four, and the most that a GPU's block takes.
  for (const int64_t change : {64, 160, 256, 289}) {
    all.insert(all.end(), {change - 1, change, change + 1});
  }
  all.push_back(1025);
  return all;
}

TEST_CASE("boxes and extremes of every length, along each axis", "[stencil]") {
  const halation_type type =
      GENERATE(HALATION_U8, HALATION_U16, HALATION_I16, HALATION_F16, HALATION_F32, HALATION_F64);
  Random random(type);
  for (const int64_t length : lengths()) {
    for (const size_t axis : {0, 1}) {
      Shape window{random.between(1, 2), random.between(1, 2)};
      window[axis] = length;
      Shape shape{random.between(1, 3), random.between(1, 3)};
      shape[axis] = random.between(length / 4, length + 40) % 300 + 1;
      if (random.one_in(3)) shape.push_back(random.between(2, 4));
      StencilOptions options = random_options(random, window);
      options.channels = HALATION_CHANNELS_LAST;
      Tensor image = random.tensor(shape, type);
      if (reference::is_real(type)) sprinkle(random, image, 8 * length, {nan, infinity, 6e4});
      CAPTURE(type, shape, window, options.border);
      require_as_reference(image, type, box(window), options);
      require_as_reference(image, type, random.pick({erode(window), dilate(window)}), options);
    }
  }
}

TEST_CASE("boxes skip NaN, on both sides of the sizes from which they count apart", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  Random random(type);
  for (const Shape& window : {Shape{7, 7}, Shape{1, 14}, Shape{33, 18}, Shape{2, 241},
                              Shape{2, 242}, Shape{255, 257}, Shape{256, 256}}) {
    const bool is_huge = window[0] > 100;
    const Shape shape =
        is_huge ? Shape{3, 4} : Shape{35, random.between(30, 140), random.between(1, 2)};
    Tensor image = random.integers(shape, -100, 100);
    if (!is_huge) {
      sprinkle(random, image, 3, {nan});
      sprinkle(random, image, 3000, {infinity});
      std::fill_n(image.values.begin(), image.values.size() / 4, nan);
    }
    StencilOptions options(borders[random.between(0, 4)], 5);
    options.nan_rule = HALATION_NAN_SKIP;
    CAPTURE(type, shape, window, options.border);
    require_as_reference(image, type, box(window), options);
  }
}

TEST_CASE("an image that a GPU pads whole, and one that it pads in strips", "[stencil]") {
  const int64_t width = 2048;
  const int64_t height = (tuning::stencil::cuda::max_padded_elements / width) + GENERATE(0, 1);
  Random random(static_cast<int>(height));
  const Tensor image = random.tensor({height, width}, HALATION_U16);
  // Few taps keep the reference quick, and these reach past every side.
  Tensor weights = Tensor::filled({7, 7}, 0);
  for (const size_t tap : {0, 13, 24, 44}) weights.values[tap] = random.between(1, 4);
  StencilOptions options(HALATION_BORDER_EDGE, 77);
  options.set_borders({HALATION_BORDER_REFLECT101, HALATION_BORDER_CONSTANT});
  options.divisor = 12;
  require_as_reference(image, HALATION_U16, weights, options);
}

TEST_CASE("boxes and extremes in volumes, and along one long line", "[stencil]") {
  const int seed = GENERATE(range(0, 24));
  Random random(seed);
  const halation_type type = random_input_type(random);
  const bool is_line = seed % 3 == 0;
  const Shape window =
      is_line ? Shape{random.between(6, 300)}
              : Shape{random.between(2, 30), random.between(1, 7), random.between(1, 9)};
  const Shape shape =
      is_line ? Shape{random.between(1, 5000)} : Shape{23, 6, random.between(1, 70)};
  const StencilOptions options = random_options(random, window);
  const Tensor image = random.tensor(shape, type);
  CAPTURE(seed, type, shape, window, options.border);
  for (const Filter& filter : {box(window), dilate(window)}) {
    require_as_reference(image, Array(image, type), filter,
                         Array(shape, seed % 2 == 0 ? type : random.any_type()), options);
  }
}

// An image that is a column times a row has the product of their results, so the reference can
// check one of many tiles.
void require_product(const Tensor& column, const Tensor& row, halation_type type,
                     const Filter& filter, halation_border border, Number error) {
  const StencilOptions options(border);
  const reference::Exact down = reference::filter(column, filter, options);
  const reference::Exact across = reference::filter(row, filter, options);
  const Tensor image = reference::outer_product({column.values, row.values});
  const Array input(image, type), output(image.shape, type);
  stencil(input, filter, output, options,
          WithWorkspace(stencil_workspace(input, filter, output, options, execution())));
  require_close(output,
                {reference::outer_product({down.value.values, across.value.values}),
                 reference::outer_product({down.magnitude.values, across.magnitude.values})},
                error);
}

TEST_CASE("a NaN or a huge value stays in its own windows", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  const Filter filter = GENERATE(box(101), box(300), gaussian(10), gaussian(24), gaussian(50));
  Random random(1);
  Tensor column = random.integers({700}, 1, 15), row = random.integers({1100}, 1, 15);
  column.values[3] = row.values[37] = 0x1p50L;
  column.values[690] = nan;
  row.values[1001] = infinity;
  const Number side = filter.kind == HALATION_FILTER_BOX ? filter.parameter : 8 * filter.parameter;
  const halation_border border = random.pick({HALATION_BORDER_EDGE, HALATION_BORDER_SYMMETRIC});
  CAPTURE(type, filter.kind, filter.parameter);
  require_product(column, row, type, filter, border,
                  ((2 * side) + 16) * (type == HALATION_F32 ? f32_unit : f64_unit));
}

TEST_CASE("large boxes of integers are exact, and Gaussians within 1", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_I16);
  Random random(type);
  const int64_t most = type == HALATION_U8 ? 15 : 181;
  const Tensor column = random.integers({500}, type == HALATION_I16 ? -most : 0, most);
  const Tensor row = random.integers({900}, most / 2, type == HALATION_U16 ? 2 * most : most);
  // Sums of 16 bits pass an i32 from 181 a side on. An odd count has no ties.
  for (const int side : {41, 179, 183}) {
    CAPTURE(type, side);
    require_product(column, row, type, box(side), borders[random.between(0, 4)], 0x1p-60L);
  }
  for (const int sigma : {14, 16, 40}) {
    CAPTURE(type, sigma);
    require_product(column, row, type, gaussian(sigma), borders[random.between(0, 4)],
                    std::min<Number>(16 * sigma * f32_unit, 0x1p-17L));
  }
}

TEST_CASE("wide Gaussians along each axis, with channels, and along one line", "[stencil]") {
  using Case = std::pair<Shape, std::vector<double>>;
  const auto [shape, sigmas] = GENERATE(Case{{70, 3, 300}, {45, 0, 0}}, Case{{5, 2200, 3}, {0, 45}},
                                        Case{{30'011}, {50}}, Case{{37, 900}, {0.2, 40}});
  const halation_type type = GENERATE(HALATION_U8, HALATION_F64);
  Random random(2);
  const Tensor image = random.tensor(shape, type);
  CAPTURE(shape, type);
  require_as_reference(image, type, gaussian(sigmas), {borders[random.between(0, 4)], 9});
}

TEST_CASE("long blurs skip NaN", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F32, HALATION_F64);
  Random random(3);
  Tensor image = random.integers({40, 90}, 1, 100);
  sprinkle(random, image, 2, {nan});
  StencilOptions options(HALATION_BORDER_REFLECT101);
  options.nan_rule = HALATION_NAN_SKIP;
  for (const Filter& filter :
       {box({2, 140}), box({170, 2}), gaussian({0.3, 3}), box(Footprint::disk(2)), dilate({30, 9}),
        erode(Footprint::disk(6))}) {
    CAPTURE(type, filter.kind, filter.each_axis);
    require_as_reference(image, type, filter, options);
  }
}

}  // namespace
}  // namespace halation::test
