// Images of every shape and size, regions, and time steps.
#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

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

TEST_CASE("images that are very tall, very wide or very many", "[stencil][huge]") {
  const Shape shape = GENERATE(Shape{2'100'000, 1}, Shape{2, 300'000}, Shape{65'536, 2, 3, 1});
  const Tensor image = Random(4).tensor(shape, HALATION_U8);
  StencilOptions options(HALATION_BORDER_WRAP);
  options.divisor = 6;
  require_as_reference(image, Array(image, HALATION_U8), {{3, 2}, {1, 0, 0, 2, 3, 0}},
                       Array(shape, HALATION_U8), options);
}

TEST_CASE("images of several tiles, under every border", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_F32, HALATION_I16);
  const Shape shape =
      GENERATE(Shape{333, 701}, Shape{70'001}, Shape{9, 17'000}, Shape{5, 7, 4'500});
  Random random(6);
  const Tensor image = random.tensor(shape, type);
  Tensor weights = Tensor::filled(shape.size() == 1 ? Shape{70} : Shape{7, 10}, 0);
  for (const int tap : {0, 9, 33, 43, 69}) weights.values[tap] = tap - 20;
  for (const halation_border border : borders) {
    CAPTURE(type, shape, border);
    StencilOptions options(border, 9);
    options.divisor = 50;
    require_as_reference(image, type, weights, options);
  }
}

TEST_CASE("an image past 2^31 bytes needs no scratch of its size", "[stencil][huge]") {
  const int64_t width = 32'769;
  const Shape shape{65'536 + 64, width};
  const Array input = Array::filled(shape, HALATION_U8, 100);
  const Array output = Array::filled(shape, HALATION_U8, 0);
  // The last rows lie past 2^31, and wrap round to the first.
  const Tensor ends = Random(7).tensor({16, width}, HALATION_U8);
  const Array both(ends, HALATION_U8);
  copy(both.slice(0, 0, 8), input.slice(0, shape[0] - 8, 8), execution());
  copy(both.slice(0, 8, 8), input.slice(0, 0, 8), execution());
  const StencilOptions options(HALATION_BORDER_WRAP);
  const size_t bytes = stencil_workspace(input, binomial(3), output, options, execution());
  REQUIRE(bytes < (64 << 20));
  stencil(input, binomial(3), output, options, WithWorkspace(bytes));

  copy(output.slice(0, shape[0] - 8, 8), both.slice(0, 0, 8), execution());
  copy(output.slice(0, 0, 8), both.slice(0, 8, 8), execution());
  const Numbers found = both.read();
  const Numbers exact = reference::filter(ends, binomial(3), options).value.values;
  REQUIRE(std::equal(found.begin() + width, found.end() - width, exact.begin() + width,
                     [](Number a, Number b) { return a == reference::stored(b, HALATION_U8); }));
  const Array column({shape[0] - 18, 1}, HALATION_U8);
  copy(output.slice(0, 9, shape[0] - 18).slice(1, 5'000, 1), column, execution());
  require_values(column, Numbers(shape[0] - 18, 100));
}

TEST_CASE("floats repeat bit for bit, where tiles overlap and at any thread count", "[stencil]") {
  using Case = std::pair<Filter, Shape>;
  const Shape small{403, 1'029}, large{803, 1'529};
  const Case chosen =
      GENERATE_COPY(Case{laplace4(), small}, Case{gaussian(0.5), small}, Case{gaussian(2), small},
                    Case{sobel(), small}, Case{box(31), large}, Case{gaussian(30), large});
  const Array input(Random(8).tensor(chosen.second, HALATION_F32), HALATION_F32);
  const auto result = [&](int threads) {
    Execution settings = execution();
    settings.threads = threads;
    const Array output(input.extents(), HALATION_F32);
    stencil(input, chosen.first, output, {}, settings);
    return output.read();
  };
  const Numbers first = result(1);
  for (const int threads : {2, 3, 5, 7}) REQUIRE((result(threads) == first));
}

TEST_CASE("a call owes nothing to the one before it", "[stencil]") {
  Random random(11);
  Tensor weights = random.integers({3, 3}, 0, 3);
  const Array window = on_host(weights);
  StencilOptions options;
  options.divisor = 9;
  Shape shape{20, 70, 1};
  // One thing changes at a time, besides the strides. The weights change where they lie.
  for (int call = 0; call < 60; ++call) {
    CAPTURE(call);
    if (call % 6 == 1) shape[2] = random.between(1, 3);
    if (call % 6 == 2) options.border = borders[random.between(0, 5)];
    if (call % 6 == 3) weights.values[4] = ++static_cast<double*>(window.data)[4];
    const Tensor image = random.tensor(shape, HALATION_U8);
    const Array output(shape, call % 6 == 5 ? HALATION_I16 : HALATION_U8, random.layout(shape));
    stencil(Array(image, HALATION_U8, random.layout(shape)), window, output, options, execution());
    require_close(output, reference::stencil(image, weights, options), 0);
  }
}

TEST_CASE("scratch does not grow with the image", "[stencil]") {
  const halation_type type = GENERATE(HALATION_U8, HALATION_U16, HALATION_F32);
  const Filter filter = GENERATE(gaussian(20), median(7), dilate(15), sobel());
  const View large(nullptr, type, {200'000, 200'000, 3}, backend.device);
  REQUIRE(stencil_workspace(large, filter, large, {}, execution()) <
          (on_gpu() ? 1 << 30 : 1 << 25));
}

TEST_CASE("steps are as many calls, each stored in the output's type", "[stencil]") {
  const int seed = GENERATE(range(0, 40));
  Random random(seed);
  const Shape shape{random.between(1, 40), random.between(1, 150)};
  const halation_type from = random_input_type(random);
  const halation_type to = random.one_in(2) ? from : random_input_type(random);
  const Filter filter = random.pick({binomial(3), gaussian(1), median(3), erode(2)});
  StencilOptions options(borders[seed % borders.size()], 5);
  const int steps = seed % 5;
  CAPTURE(seed, from, to, filter.kind);

  const Array input(random.tensor(shape, from), from);
  Array expected = input;
  for (int step = 0; step < std::max(steps, 1); ++step) {
    const Array next(shape, to);
    steps == 0 ? copy(input, next, execution())
               : stencil(expected, filter, next, options, execution());
    expected = next;
  }
  options.steps = steps;
  const Array output = from == to && random.one_in(2) ? input : Array(shape, to);
  stencil(input, filter, output, options,
          WithWorkspace(stencil_workspace(input, filter, output, options, execution())));
  require_values(output, expected.read());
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

}  // namespace
}  // namespace halation::test
