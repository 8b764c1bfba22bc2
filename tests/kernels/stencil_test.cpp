#include "halation/stencil.hpp"

#include <algorithm>
#include <cmath>

#include "tests/reference/operations.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

constexpr std::array borders{HALATION_BORDER_EDGE,      HALATION_BORDER_CONSTANT,
                             HALATION_BORDER_SYMMETRIC, HALATION_BORDER_REFLECT101,
                             HALATION_BORDER_WRAP,      HALATION_BORDER_INTERIOR};

Tensor cross(const Numbers& arm) {
  Tensor weights = Tensor::filled({5, 5}, 0);
  for (int index = 0; index < 5; ++index) {
    weights.values[10 + index] = weights.values[(5 * index) + 2] = arm[index];
  }
  return weights;
}

Array on_host(const Tensor& weights) {
  return {weights, HALATION_F64, {.device = HALATION_CPU}};
}

// The bound of docs/api.md.
Number error_bound(const Tensor& weights, const StencilOptions& options, int from, int to) {
  const auto is_whole = [](Number value) { return value == std::floor(value); };
  if (!reference::is_real(from) && !reference::is_real(to) && is_whole(options.divisor) &&
      std::ranges::all_of(weights.values, is_whole)) {
    return 0;
  }
  const Number unit = from == HALATION_F64 || to == HALATION_F64 ? f64_unit : f32_unit;
  return static_cast<Number>(weights.values.size() + 3) * unit;
}

void require_as_reference(const Tensor& image, const Array& input, const Tensor& weights,
                          const Array& output, const StencilOptions& options) {
  const Array window = on_host(weights);
  stencil(input, window, output, options,
          WithWorkspace(stencil_workspace(input, window, output, options, execution())));
  require_close(output, reference::stencil(image, weights, options),
                error_bound(weights, options, input.type, output.type));
}

// A row's result, alone and then as each row of an image that is large enough for vector code.
void require_row(const Numbers& row, halation_type from, const Numbers& weights,
                 const StencilOptions& options, halation_type to, const Numbers& expected) {
  const Array window = on_host({{std::ssize(weights)}, weights});
  const int64_t width = std::ssize(row);
  const Array alone({width}, to);
  stencil(Array({{width}, row}, from), window, alone, options, execution());
  require_values(alone, expected);

  const Shape shape{24, width, 150};
  const auto repeated = [&](const Numbers& values) {
    Numbers all;
    reference::for_each_index(shape, [&](const Shape& index) { all.push_back(values[index[1]]); });
    return all;
  };
  const Array large(shape, to);
  stencil(Array({shape, repeated(row)}, from), window, large, options, execution());
  require_values(large, repeated(expected));
}

TEST_CASE("the interior border reads nothing before the start", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t side = GENERATE(4, 5, 200);
  const Array output({side, side}, type);
  stencil(Array(Tensor::filled({side, side}, 1), type, {.edge = Edge::start}),
          on_host(cross({1, 1, 1, 1, 1})), output, {HALATION_BORDER_INTERIOR}, execution());
  Numbers expected;
  reference::for_each_index({side, side}, [&](const Shape& index) {
    expected.push_back(std::ranges::min(index) >= 2 && std::ranges::max(index) < side - 2 ? 9 : 0);
  });
  require_values(output, expected);
}

TEST_CASE("a margin fills a frame wider than the window", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t side = GENERATE(5, 200);
  StencilOptions options(HALATION_BORDER_INTERIOR);
  options.margin[0] = options.margin[1] = 2;
  const Array output({side, side}, type);
  stencil(Array(Tensor::filled({side, side}, 1), type), on_host(Tensor::filled({5}, 1)), output,
          options, execution());
  Numbers expected;
  reference::for_each_index({side, side}, [&](const Shape& index) {
    expected.push_back(std::ranges::min(index) >= 2 && std::ranges::max(index) < side - 2 ? 5 : 0);
  });
  require_values(output, expected);
}

TEST_CASE("a window may be wider than the image", "[stencil]") {
  const halation_type type = GENERATE(HALATION_I32, HALATION_F32);
  const auto require_border = [&](halation_border border, const Numbers& expected) {
    require_row({1, 2, 3}, type, {1e6, 1e5, 1e4, 1e3, 100, 10, 1}, {border}, type, expected);
  };
  require_border(HALATION_BORDER_CONSTANT, {1230, 12300, 123000});
  require_border(HALATION_BORDER_EDGE, {1111233, 1112333, 1123333});
  require_border(HALATION_BORDER_SYMMETRIC, {3211233, 2112332, 1123321});
  require_border(HALATION_BORDER_REFLECT101, {2321232, 3212321, 2123212});
  require_border(HALATION_BORDER_WRAP, {1231231, 2312312, 3123123});
}

TEST_CASE("a view is isolated, and a region sees its surroundings", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Array input({{5}, {1, 2, 3, 4, 5}}, type);
  const Array output(Tensor::filled({5}, 77), type);
  const Array weights = on_host(Tensor::filled({3}, 1));
  StencilOptions options(HALATION_BORDER_CONSTANT);
  stencil(input.slice(0, 1, 3), weights, output.slice(0, 1, 3), options, execution());
  require_values(output, {77, 5, 9, 7, 77});
  options.region = 1;
  options.origin[0] = 1;
  stencil(input, weights, output.slice(0, 1, 3), options, execution());
  require_values(output, {77, 6, 9, 12, 77});
}

TEST_CASE("8-bit results saturate, and ties go to even", "[stencil]") {
  require_row({0, 200, 0}, HALATION_U8, {-1, 2, -1}, {}, HALATION_U8, {0, 255, 0});
  require_row({0, 200, 0}, HALATION_U8, {-1, 2, -1}, {}, HALATION_I16, {-200, 400, -200});
  StencilOptions options;
  options.divisor = 3;
  require_row({255, 255, 255}, HALATION_U8, {1, 1, 1}, options, HALATION_U8, {255, 255, 255});
  options.divisor = 2;
  require_row({0, 1, 2, 3}, HALATION_U8, {1, 1}, options, HALATION_U8, {0, 0, 2, 2});
}

TEST_CASE("a stencil in place gives the separate result", "[stencil]") {
  const Array row({{4}, {1, 2, 3, 4}}, HALATION_U8);
  stencil(row, on_host(Tensor::filled({3}, 1)), row, {}, execution());
  require_values(row, {4, 6, 9, 11});

  const Tensor image = Random(1).tensor({300, 500}, HALATION_F32);
  const Array large(image, HALATION_F32);
  require_as_reference(image, large, cross({1, 2, 3, 4, 5}), large, {});
}

TEST_CASE("NaN and infinity reach only the outputs whose nonzero weights cover them", "[stencil]") {
  const int64_t width = GENERATE(9, 201, 256);
  Tensor image = Random(1).tensor({70, width}, HALATION_F32);
  for (size_t position = 0; position < image.values.size(); position += 97) {
    image.values[position] = position % 2 == 0 ? nan : infinity;
  }
  for (const Tensor& weights : {cross({1, 0, 2, 0, 1}), Tensor{{2, 3}, {1, 0, 0, 0, 0, -1}}}) {
    for (const halation_type to : {HALATION_F32, HALATION_U8}) {
      require_as_reference(image, Array(image, HALATION_F32), weights, Array(image.shape, to), {});
    }
  }
}

TEST_CASE("the named filters have their stated weights", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Tensor image = Random(2).tensor({40, 130, 3}, type);
  const auto require_filter = [&](Filter filter, const Tensor& weights, double divisor) {
    const Array output(image.shape, type);
    stencil(Array(image, type), filter, output, {}, execution());
    StencilOptions options;
    options.divisor = divisor;
    require_close(output, reference::stencil(image, weights, options),
                  error_bound(weights, options, type, type));
  };
  require_filter(laplace4(), cross({-1, 16, -60, 16, -1}), 12);
  require_filter(binomial(1), {{1, 1}, {1}}, 1);
  require_filter(binomial(3), {{3, 3}, {1, 2, 1, 2, 4, 2, 1, 2, 1}}, 16);
  require_filter(binomial(4), {{4, 4}, {1, 3, 3, 1, 3, 9, 9, 3, 3, 9, 9, 3, 1, 3, 3, 1}}, 64);
}

TEST_CASE("a binomial filter of any size keeps a flat image flat", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_F32);
  const int size = GENERATE(11, 13, 27, 29, 101, HALATION_MAX_WINDOW);
  CAPTURE(type, size);
  const Tensor flat = Tensor::filled({3, 40}, 255);
  const Array output(flat.shape, type);
  stencil(Array(flat, type), binomial(size), output, {}, execution());
  require_close(output, {flat, flat}, type == HALATION_F32 ? 1024 * f32_unit : 0);
}

TEST_CASE("every width and height from 1 to 65", "[stencil]") {
  Random random(3);
  for (int64_t height = 1; height <= 65; ++height) {
    for (int64_t width = 1; width <= 65; ++width) {
      CAPTURE(height, width);
      const halation_type type = random.pick({HALATION_U8, HALATION_F32});
      const Tensor image = random.tensor({height, width}, type);
      StencilOptions options(borders[random.between(0, 5)], 7);
      options.divisor = 11;
      require_as_reference(image, Array(image, type, random.dense_layout()),
                           cross({1, 2, 3, -1, 2}), Array(image.shape, type, random.dense_layout()),
                           options);
    }
  }
}

TEST_CASE("images that are very tall, very wide or very many", "[stencil]") {
  const Shape shape = GENERATE(Shape{2'100'000, 1}, Shape{2, 300'000}, Shape{65'536, 2, 3, 1});
  const Tensor image = Random(4).tensor(shape, HALATION_U8);
  StencilOptions options(HALATION_BORDER_WRAP);
  options.divisor = 6;
  require_as_reference(image, Array(image, HALATION_U8), {{3, 2}, {1, 0, 0, 2, 3, 0}},
                       Array(shape, HALATION_U8), options);
}

TEST_CASE("windows up to 5x5, on wide and narrow images", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const Shape shape = GENERATE(Shape{67, 520}, Shape{131, 149}, Shape{37, 101, 3}, Shape{8, 4},
                               Shape{9, 1}, Shape{11, 2, 3});
  Random random(5);
  const Tensor image = random.tensor(shape, type);
  for (const Tensor& weights :
       {cross({-1, 4, 9, 2, 1}), random.integers({3, 3}, -2, 9), random.integers({5, 5}, -2, 9)}) {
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

StencilOptions random_options(Random& random, const Shape& window) {
  StencilOptions options(borders[random.between(0, 5)], static_cast<double>(random.between(0, 99)));
  options.channels = random.pick({HALATION_CHANNELS_LAST, HALATION_CHANNELS_FIRST});
  options.convolve = random.one_in(3) ? 1 : 0;
  options.divisor = random.pick({1.0, 2.0, 7.0, 48.0, -10.0, 2.5});
  for (const int axis : {0, 1}) {
    if (random.one_in(3)) options.anchor[axis] = random.between(0, window[axis] - 1);
    if (random.one_in(3)) options.margin[axis] = random.between(0, 6);
  }
  return options;
}

TEST_CASE("random stencils agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  Random random(seed);
  Shape shape{random.between(1, 30), random.between(1, random.pick({8, 200}))};
  if (random.one_in(2)) shape.push_back(random.between(1, 5));
  if (random.one_in(6)) shape.insert(shape.begin(), random.between(1, 3));
  const halation_type from = random.one_in(2)
                                 ? random.pick({HALATION_U8, HALATION_F32})
                                 : random.pick({HALATION_I8, HALATION_U16, HALATION_I16,
                                                HALATION_U32, HALATION_I32, HALATION_F64});
  const halation_type to = random.one_in(3) ? random.any_type() : from;
  Tensor weights = random.integers({random.between(1, 7), random.between(1, 9)}, -2, 4);
  if (random.one_in(3)) weights.values[0] = 0.3;
  const StencilOptions options = random_options(random, weights.shape);
  CAPTURE(shape, from, to, weights.shape, options.border);

  const Tensor image = random.tensor(shape, from);
  require_as_reference(image, Array(image, from, random.layout(shape)), weights,
                       Array(shape, to, random.layout(shape)), options);
}

TEST_CASE("a random region is that part of the whole result", "[stencil]") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  Random random(seed);
  const Tensor image = random.tensor({random.between(1, 40), random.between(1, 200)}, HALATION_U8);
  const Tensor weights = random.integers({random.between(1, 7), random.between(1, 7)}, 0, 2);
  StencilOptions options = random_options(random, weights.shape);
  options.divisor = 20;
  options.region = 1;
  Shape size(2);
  for (const int axis : {0, 1}) {
    options.origin[axis] = random.between(0, image.shape[axis] - 1);
    size[axis] = random.between(1, image.shape[axis] - options.origin[axis]);
  }
  const Array output(size, HALATION_U8, random.layout(size));
  stencil(Array(image, HALATION_U8), on_host(weights), output, options, execution());

  const Tensor whole = reference::stencil(image, weights, options).value;
  Numbers expected;
  reference::for_each_index(size, [&](const Shape& index) {
    const Number value = whole.at({index[0] + options.origin[0], index[1] + options.origin[1]});
    expected.push_back(reference::stored(value, HALATION_U8));
  });
  require_values(output, expected);
}

TEST_CASE("an empty image, and a window of zeros", "[stencil]") {
  const Array empty({0, 5}, HALATION_U8);
  REQUIRE_NOTHROW(stencil(empty, binomial(3), empty, {}, execution()));
  require_row({1, nan, 3}, HALATION_F32, {0, 0}, {}, HALATION_F32, {0, 0, 0});
}

TEST_CASE("a refused stencil says why, and writes nothing", "[stencil]") {
  const Array input(Tensor::filled({4, 6}, 1), HALATION_U8);
  const Array output({4, 6}, HALATION_U8);
  const auto refused = [&](const std::string& words, const Tensor& weights,
                           const std::function<void(StencilOptions&)>& change) {
    StencilOptions options;
    change(options);
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { stencil(input, on_host(weights), output, options, execution()); });
  };
  const Tensor box = Tensor::filled({3, 3}, 1);
  refused("the divisor is 0", box, [](auto& options) { options.divisor = 0; });
  refused("the anchor's x is 3", box, [](auto& options) { options.anchor[1] = 3; });
  refused("options.border is 9", box, [](auto& options) { options.border = 9; });
  refused("the fill is 300", box, [](auto& options) { options = {HALATION_BORDER_CONSTANT, 300}; });
  refused("leaves the input", box, [](auto& options) { options.origin[0] = options.region = 1; });
  refused("each must be a finite number", Tensor::filled({3}, nan), [](auto&) {});
  refused("each side must be 1 to 255", Tensor::filled({256}, 1), [](auto&) {});
  refused("each side must be 1 to 255", Tensor::filled({0}, 1), [](auto&) {});
  require_refusal(HALATION_INVALID_ARGUMENT, "output has shape [4, 5] and input has [4, 6]",
                  [&] { stencil(input, laplace4(), output.slice(1, 0, 5), {}, execution()); });
  require_refusal(HALATION_INVALID_ARGUMENT, "size is 0",
                  [&] { stencil(input, binomial(0), output, {}, execution()); });
  require_refusal(HALATION_UNSUPPORTED, "would pass 2^62", [&] {
    stencil(input, on_host(Tensor::filled({3}, 1e18)), output, {}, execution());
  });
  REQUIRE(output.untouched());
}

}  // namespace
}  // namespace halation::test
