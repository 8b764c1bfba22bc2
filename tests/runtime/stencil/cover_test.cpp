// Filters that weigh by alpha, or skip NaN.
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

void require_as_reference(const Tensor& image, const Array& input, const Filter& filter,
                          const Array& output, const StencilOptions& options, Number error) {
  stencil(input, filter, output, options,
          WithWorkspace(stencil_workspace(input, filter, output, options, execution())));
  require_close(output, reference::filter(image, filter, options), error);
}

// Enough for the widest window here, twice over: once for the values and once for their cover.
Number error_in(halation_type input, halation_type output) {
  return 128 * (input == HALATION_F64 || output == HALATION_F64 ? f64_unit : f32_unit);
}

// A third of the pixels are hidden, and a third opaque.
Tensor with_alpha(Random& random, const Shape& shape, size_t channel_axis, int64_t opaque) {
  Tensor image = random.integers(shape, 0, 120);
  reference::for_each_index(shape, [&](const reference::Index& index) {
    if (index[channel_axis] + 1 < shape[channel_axis]) return;
    image.values[image.offset(index)] =
        random.pick<int64_t>({0, opaque, random.between(1, opaque)});
  });
  return image;
}

Tensor with_nan(Random& random, const Shape& shape, int64_t chances) {
  Tensor image = random.integers(shape, -100, 100);
  for (Number& value : image.values) value = random.one_in(chances) ? value : nan;
  return image;
}

TEST_CASE("every filter counts pixels by their alpha", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32, HALATION_F64);
  const Shape shape = GENERATE(Shape{9, 70, 4}, Shape{7, 37, 2});
  Random random(1);
  const Tensor image = with_alpha(random, shape, 2, 255);
  for (const Filter& filter :
       {box(3), gaussian(0.9), sobel(), sobel_x(), sharpen(), median(3), erode(2), dilate(3)}) {
    for (const halation_alpha alpha : {HALATION_ALPHA_STRAIGHT, HALATION_ALPHA_PREMULTIPLIED}) {
      StencilOptions options = random_options(random, {2, 2});
      CAPTURE(type, shape, filter.kind, alpha, options.border);
      options.channels = HALATION_CHANNELS_LAST;
      std::ranges::fill(options.anchor, -1);
      options.convolve = 0;
      options.alpha = alpha;
      options.opaque = options.output_opaque = 255;
      require_as_reference(image, Array(image, type), filter, Array(shape, type), options,
                           error_in(type, type));
    }
  }
}

TEST_CASE("alpha in any type, layout and number of axes", "[stencil]") {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const int axes = static_cast<int>(random.between(1, 3));
    StencilOptions options(borders[random.between(0, 5)], 77);
    options.axes = axes;
    options.channels = random.pick({HALATION_CHANNELS_LAST, HALATION_CHANNELS_FIRST});
    options.alpha = HALATION_ALPHA_STRAIGHT;
    options.opaque = 100;
    options.output_opaque = random.pick({100.0, 50.0});
    Shape shape;
    for (int axis = 0; axis < axes; ++axis) shape.push_back(random.between(1, axes == 3 ? 7 : 40));
    const size_t channel_axis = options.channels == HALATION_CHANNELS_LAST ? axes : 0;
    shape.insert(shape.begin() + static_cast<int>(channel_axis), random.between(2, 5));
    const Tensor image = with_alpha(random, shape, channel_axis, 100);
    const halation_type from = random_input_type(random), to = random.any_type();
    const Filter filter =
        random.pick({box(4), binomial(3), gaussian(0.6), laplace(), median(3), dilate(3)});
    CAPTURE(seed, shape, from, to, filter.kind);
    require_as_reference(image, Array(image, from, random.layout(shape)), filter,
                         Array(shape, to, random.layout(shape)), options, error_in(from, to));
  }
}

TEST_CASE("alpha and NaN across tiles", "[stencil]") {
  Random random(2);
  const Shape shape{150, 1100, 2};
  StencilOptions options(GENERATE(HALATION_BORDER_WRAP, HALATION_BORDER_CONSTANT), 9);
  options.alpha = HALATION_ALPHA_STRAIGHT;
  options.opaque = options.output_opaque = 255;
  const Tensor picture = with_alpha(random, shape, 2, 255);
  require_as_reference(picture, Array(picture, HALATION_U8), box(2), Array(shape, HALATION_U8),
                       options, 16 * f32_unit);
  options.alpha = HALATION_ALPHA_NONE;
  options.nan_rule = HALATION_NAN_SKIP;
  const Tensor field = with_nan(random, shape, 2);
  require_as_reference(field, Array(field, HALATION_F32), box(2), Array(shape, HALATION_F32),
                       options, 16 * f32_unit);
}

TEST_CASE("blurs and ranks skip NaN", "[stencil]") {
  const halation_type type = GENERATE(HALATION_F16, HALATION_F32, HALATION_F64);
  const Shape shape = GENERATE(Shape{11, 75}, Shape{9, 13, 3}, Shape{50});
  Random random(3);
  for (const Filter& filter :
       {box(3), gaussian(1), binomial(5), median(3), median(4), median(7), erode(3), dilate(4)}) {
    const Tensor image = with_nan(random, shape, random.between(2, 8));
    StencilOptions options(borders[random.between(0, 5)], random.pick<double>({7, NAN}));
    options.nan_rule = HALATION_NAN_SKIP;
    CAPTURE(type, shape, filter.kind, filter.parameter, options.border, options.fill);
    require_as_reference(image, Array(image, type), filter, Array(shape, type), options,
                         error_in(type, type));
  }
}

TEST_CASE("skipping NaN, by hand", "[stencil]") {
  StencilOptions options;
  options.nan_rule = HALATION_NAN_SKIP;
  const Array line(Tensor{{7}, {2, nan, 6, nan, nan, nan, infinity}}, HALATION_F32),
      output({7}, HALATION_F32);
  stencil(line, box(3), output, options, execution());
  require_values(output, {2, 4, 6, 6, nan, infinity, infinity});
  stencil(line, erode(3), output, options, execution());
  require_values(output, {2, 2, 6, 6, nan, infinity, infinity});
  // What is left stands for the whole window.
  stencil(line, on_host({{3}, {-1, -1, -1}}), output, options, execution());
  require_values(output, {-6, -12, -18, -18, nan, -infinity, -infinity});
  options.steps = 2;
  stencil(line, dilate(3), line, options, execution());
  require_values(line, {6, 6, 6, 6, infinity, infinity, infinity});

  require_refusal(HALATION_INVALID_ARGUMENT, "both signs",
                  [&] { stencil(line, laplace(), output, options, execution()); });
  options.nan_rule = HALATION_NAN_PROPAGATE;
  options.alpha = HALATION_ALPHA_STRAIGHT;
  require_refusal(HALATION_INVALID_ARGUMENT, "alpha needs an axis",
                  [&] { stencil(line, box(3), output, options, execution()); });
}

}  // namespace
}  // namespace halation::test
