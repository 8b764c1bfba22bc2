// Small inputs with known results, and refusals.
#include <algorithm>
#include <cmath>

#include "kernels/stencil_table.h"
#include "tests/support/kernel_tables.h"
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

const CoveredTable covered("[stencil]", detail::stencil::kernels::stencil_table);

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

Numbers framed_by_two_zeros(int64_t side, Number inside) {
  Numbers square;
  reference::for_each_index({side, side}, [&](const Shape& index) {
    square.push_back(std::ranges::min(index) >= 2 && std::ranges::max(index) < side - 2 ? inside
                                                                                        : 0);
  });
  return square;
}

TEST_CASE("the interior border reads nothing before the start", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t side = GENERATE(4, 5, 200);
  const Array output({side, side}, type);
  stencil(Array(Tensor::filled({side, side}, 1), type, {.edge = Edge::start}),
          on_host(cross({1, 1, 1, 1, 1})), output, {HALATION_BORDER_INTERIOR}, execution());
  require_values(output, framed_by_two_zeros(side, 9));
}

TEST_CASE("a margin fills a frame wider than the window", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32);
  const int64_t side = GENERATE(5, 200);
  StencilOptions options(HALATION_BORDER_INTERIOR);
  options.margin[0] = options.margin[1] = 2;
  const Array output({side, side}, type);
  stencil(Array(Tensor::filled({side, side}, 1), type), on_host(Tensor::filled({5}, 1)), output,
          options, execution());
  require_values(output, framed_by_two_zeros(side, 5));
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
  const Tensor ones = Tensor::filled({3, 3}, 1);
  refused("the divisor is 0", ones, [](auto& options) { options.divisor = 0; });
  refused("the anchor's x is 3", ones, [](auto& options) { options.anchor[1] = 3; });
  refused("options.border is 9", ones, [](auto& options) { options.border = 9; });
  refused("the fill is 300", ones,
          [](auto& options) { options = {HALATION_BORDER_CONSTANT, 300}; });
  refused("leaves the input", ones, [](auto& options) { options.origin[0] = options.region = 1; });
  refused("each must be a finite number", Tensor::filled({3}, nan), [](auto&) {});
  refused("weights cannot be empty", Tensor::filled({0}, 1), [](auto&) {});
  require_refusal(HALATION_INVALID_ARGUMENT, "output has shape [4, 5] and input has [4, 6]",
                  [&] { stencil(input, laplace4(), output.slice(1, 0, 5), {}, execution()); });
  require_refusal(HALATION_INVALID_ARGUMENT, "size is 0",
                  [&] { stencil(input, binomial(0), output, {}, execution()); });
  refused("options.steps is -1", ones, [](auto& options) { options.steps = -1; });
  refused("a region takes one step", ones,
          [](auto& options) { options.steps = options.region = 2; });
  refused("options.axes is 4", ones, [](auto& options) { options.axes = 4; });
  refused("an image of one axis takes one row", ones, [](auto& options) { options.axes = 1; });
  refused("needs at least 3 axes", Tensor::filled({3, 3, 3}, 1), [](auto&) {});
  refused("they need 1, 2 or 3 axes", Tensor::filled({1, 1, 3, 3}, 1), [](auto&) {});
  const auto refused_filter = [&](const std::string& words, const Filter& filter, int axes,
                                  int divisor) {
    StencilOptions options;
    options.axes = axes;
    options.divisor = divisor;
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { stencil(input, filter, output, options, execution()); });
  };
  refused_filter("sigma is -1", gaussian(-1), 2, 1);
  refused_filter("has 3 sizes, and the image 2 axes", median({3, 3, 3}), 2, 1);
  refused_filter("order is -1", gaussian({1, 1}, {0, -1}), 2, 1);
  refused_filter("truncation is -2", gaussian({1, 1}, {}, -2), 2, 1);
  for (const double percentile : {-0.5, 100.5, double{NAN}}) {
    refused_filter("it must be from 0 to 100", percentile_filter(percentile, 3), 2, 1);
  }
  refused_filter("the rank is 9, and the window has 9", rank_filter(9, 3), 2, 1);
  refused_filter("the rank is -10", rank_filter(-10, 3), 2, 1);
  Masks masks;
  refused_filter("all its elements are 0", erode(masks.add(Tensor::filled({3, 3}, 0))), 2, 1);
  refused_filter("footprint cannot be empty", erode(masks.add(Tensor::filled({0, 3}, 0))), 2, 1);
  refused_filter("has shape [3], and the image 2 axes", median(Footprint::cross(1)), 0, 1);
  refused_filter("has shape [3, 3, 3], and the image 2", opening(Footprint::cross(3)), 2, 1);
  refused_filter("takes no footprint", binomial(Footprint::cross()), 2, 1);
  refused("options.along has 2, which is no axis", ones,
          [](auto& options) { options.set_along({0, 2}); });
  refused("has axis 1 twice", ones, [](auto& options) { options.set_along({1, -1}); });
  refused("there are 1 borders", ones,
          [](auto& options) { options.set_borders({HALATION_BORDER_WRAP}); });
  for (const Filter& filter : {box(90'000), erode(90'000), median(90'000), gaussian(1e9)}) {
    require_refusal(HALATION_OUT_OF_MEMORY, "the window is too large", [&] {
      stencil(input, filter, output, {HALATION_BORDER_CONSTANT}, execution());
    });
  }
  refused_filter("only a weighted sum takes one", median(3), 2, 2);
  refused_filter("needs an image of two axes", sobel(), 1, 1);
  refused_filter("needs an image of two axes", sobel_y(), 1, 1);
  require_refusal(HALATION_INVALID_ARGUMENT, "there are 0 lines",
                  [&] { stencil(input, Separable({}), output, {}, execution()); });
  require_refusal(HALATION_UNSUPPORTED, "would pass 2^62", [&] {
    stencil(input, on_host(Tensor::filled({3}, 1e18)), output, {}, execution());
  });
  REQUIRE(output.untouched());
}

}  // namespace
}  // namespace halation::test
