// Ranks and morphology, under windows of any shape.
#include <cmath>

#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

Filter random_rank(Random& random, const Neighbourhood& window) {
  return random.pick(
      {median(window), rank_filter(0, window), rank_filter(-1, window),
       percentile_filter(static_cast<double>(random.between(0, 1000)) / 10, window)});
}

// Few values make ties, and floats have all their special ones.
Tensor to_be_ranked(Random& random, const Shape& shape, halation_type type, int64_t window) {
  Tensor image = random.one_in(4) ? random.integers(shape, 0, 3) : random.tensor(shape, type);
  if (!reference::is_real(type)) {
    sprinkle(random, image, 4,
             {reference::stored(infinity, type), reference::stored(-infinity, type)});
  } else {
    sprinkle(random, image, random.pick<int64_t>({2, 4 * window}),
             {nan, -nan, infinity, -infinity});
  }
  return image;
}

TEST_CASE("a disk holds the offsets within its radius", "[stencil]") {
  Tensor dot = Tensor::filled({5, 5}, 0);
  dot.values[12] = 1;
  const Array input(dot, HALATION_U8), output(dot.shape, HALATION_U8);
  stencil(input, dilate(Footprint::disk(2)), output, {}, execution());
  require_values(output,
                 {0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 0, 0, 0, 1, 0, 0});
  stencil(input, dilate(Footprint::cross()), output, {}, execution());
  require_values(output,
                 {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE("ranks and morphology, by hand", "[stencil]") {
  const Array line(Tensor{{8}, {5, 1, 9, 2, 2, 7, 7, 7}}, HALATION_I16), output({8}, HALATION_I16);
  const auto require_line = [&](const Filter& filter, const Numbers& expected) {
    stencil(line, filter, output, {}, execution());
    require_values(output, expected);
  };
  require_line(rank_filter(1, 4), {5, 5, 2, 2, 2, 2, 7, 7});
  require_line(rank_filter(-2, 4), {5, 5, 5, 2, 7, 7, 7, 7});
  require_line(percentile_filter(74, 4), {5, 5, 5, 2, 7, 7, 7, 7});
  require_line(percentile_filter(75, 4), {5, 9, 9, 9, 9, 7, 7, 7});
  require_line(opening(3), {1, 1, 2, 2, 2, 7, 7, 7});
  require_line(closing(3), {5, 5, 9, 7, 7, 7, 7, 7});
  require_line(white_tophat(3), {4, 0, 7, 0, 0, 0, 0, 0});
  require_line(black_tophat(3), {0, 4, 0, 5, 5, 0, 0, 0});
  // The frame is what both steps reach.
  stencil(line, opening(3), output, {HALATION_BORDER_INTERIOR, -1}, execution());
  require_values(output, {-1, -1, 2, 2, 2, 7, -1, -1});
}

// A network takes up to 9 and up to 32. Bytes are counted until patches cost less.
TEST_CASE("ranks of every count, in every type", "[stencil]") {
  const halation_type type = GENERATE(from_range(all_types));
  Random random(type);
  std::vector<Shape> windows{{3, 3}, {5, 5}, {2, 5}, {4, 8}, {3, 11}, {9, 9}};
  for (const int64_t length : {1, 2, 8, 9, 10, 31, 32, 33, 255, 256})
    windows.push_back({1, length});
  for (int64_t side = 11; halation_type_size(type) == 1 && side < 30; side += 3) {
    windows.push_back({side, side});
  }
  for (const Shape& window : windows) {
    StencilOptions options = random_options(random, window);
    options.nan_rule = random.pick({HALATION_NAN_PROPAGATE, HALATION_NAN_SKIP});
    const Tensor image = to_be_ranked(random, {13, 70}, type, window[0] * window[1]);
    const auto percentile = static_cast<double>(random.between(1, 99));
    CAPTURE(type, window, percentile, options.nan_rule, options.border);
    require_as_reference(image, type, percentile_filter(percentile, window), options);
    require_as_reference(image, type, rank_filter(-1 - (window[1] / 3), window), options);
  }
}

TEST_CASE("medians across many patches and tiles", "[stencil]") {
  using Case = std::pair<Shape, Shape>;
  const auto [shape, window] =
      GENERATE(Case{{130, 370}, {7, 6}}, Case{{50, 90, 3}, {6, 9}}, Case{{40'003}, {41}},
               Case{{20, 21, 37}, {4, 3, 5}}, Case{{90, 40}, {45, 1}});
  const halation_type type = GENERATE(HALATION_U16, HALATION_F64);
  Random random(4);
  CAPTURE(shape, window, type);
  require_as_reference(to_be_ranked(random, shape, type, 200), type, median(window),
                       {borders[random.between(0, 4)], 9});
}

// Their masks are made in parts, and 16 bits leave no room for their places.
TEST_CASE("ranks of very long windows", "[stencil]") {
  const halation_type type = GENERATE(HALATION_I16, HALATION_F16);
  Random random(5);
  const StencilOptions options(HALATION_BORDER_SYMMETRIC);
  require_as_reference(random.tensor({1500}, type), type, median(9001), options);
  require_as_reference(random.tensor({40}, type), type, percentile_filter(30, 70'001), options);
}

TEST_CASE("random footprints agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 300));
  Random random(seed);
  const int axes = random.pick({1, 2, 2, 2, 3});
  Shape shape{random.between(1, random.pick({8, 100}))}, size{random.between(1, 13)};
  while (std::ssize(shape) < axes) {
    shape.insert(shape.begin(), random.between(1, axes == 2 ? 20 : 5));
    size.insert(size.begin(), random.between(1, axes == 2 ? 11 : 4));
  }
  if (random.one_in(3)) shape.push_back(random.between(1, 4));
  Masks masks;
  const Footprint footprint =
      random.one_in(4)
          ? Footprint::disk(static_cast<double>(random.between(0, axes == 3 ? 6 : 16)) / 2, axes)
          : masks.random(random, size);
  const Neighbourhood window = random.one_in(5) ? Neighbourhood(size) : footprint;
  const Filter filter = random.pick({random_rank(random, window), random_rank(random, window),
                                     erode(window), dilate(window), opening(window),
                                     closing(window), white_tophat(window), black_tophat(window)});
  StencilOptions options =
      random_options(random, window.footprint ? footprint.view().extents() : size);
  options.axes = axes;
  options.nan_rule = random.pick({HALATION_NAN_PROPAGATE, HALATION_NAN_SKIP});
  if (filter.kind >= HALATION_FILTER_OPEN) options.border = borders[random.between(0, 4)];
  const halation_type from = random.any_type();
  const halation_type to = random.one_in(3) ? random.any_type() : from;
  CAPTURE(seed, shape, size, from, to, filter.kind, options.border, options.nan_rule);
  const Tensor image = to_be_ranked(random, shape, from, 100);
  require_as_reference(image, Array(image, from, random.layout(shape)), filter,
                       Array(shape, to, random.layout(shape)), options);
}

TEST_CASE("a top-hat is exact in the type that holds it", "[stencil]") {
  using Ends = std::pair<halation_type, halation_type>;
  const auto [from, to] =
      GENERATE(Ends{HALATION_U8, HALATION_U8}, Ends{HALATION_U16, HALATION_U16},
               Ends{HALATION_I16, HALATION_I16}, Ends{HALATION_I16, HALATION_U16},
               Ends{HALATION_F32, HALATION_F32}, Ends{HALATION_I64, HALATION_U64},
               Ends{HALATION_I64, HALATION_I64}, Ends{HALATION_U64, HALATION_F64});
  const Tensor image = Random(6).tensor({9, 70}, from);
  CAPTURE(from, to);
  require_as_reference(image, Array(image, from), white_tophat(3), Array(image.shape, to),
                       {HALATION_BORDER_CONSTANT, 100});
}

TEST_CASE("an opening of several tiles is two calls", "[stencil]") {
  const halation_border border = GENERATE(take(5, from_range(borders)));
  Random random(7);
  Masks masks;
  const Array input(random.tensor({700, 2300}, HALATION_U16), HALATION_U16);
  const Array between(input.extents(), HALATION_U16), expected(input.extents(), HALATION_U16),
      output(input.extents(), HALATION_U16);
  const Neighbourhood window = masks.random(random, {6, 9});
  for (const Neighbourhood& each : {window, Neighbourhood{20, 33}}) {
    StencilOptions options(border, 50'000);
    stencil(input, opening(each), output, options,
            WithWorkspace(stencil_workspace(input, opening(each), output, options, execution())));
    stencil(input, erode(each), between, options, execution());
    options.convolve = 1;
    stencil(between, dilate(each), expected, options, execution());
    REQUIRE((output.read() == expected.read()));
  }
}

TEST_CASE("morphology shows nothing of a hidden colour", "[stencil]") {
  const Filter filter = GENERATE(opening(3), closing(Footprint::cross()), white_tophat(3),
                                 black_tophat(3), percentile_filter(20, 3));
  Random random(8);
  Tensor first = random.tensor({12, 30, 2}, HALATION_U8);
  for (size_t at = 1; at < first.values.size(); at += 2) first.values[at] = at < 120 ? 0 : 255;
  Tensor second = first;
  for (size_t at = 0; at < 120; at += 2) second.values[at] = 255 - first.values[at];
  StencilOptions options;
  const auto result = [&](const Tensor& image) {
    const Array output(image.shape, HALATION_U8);
    stencil(Array(image, HALATION_U8), filter, output, options, execution());
    return output.read();
  };
  const Numbers plain = result(first);
  options.alpha = HALATION_ALPHA_STRAIGHT;
  const Numbers one = result(first), other = result(second);
  for (size_t at = 0; at < one.size(); at += 2) {
    CAPTURE(filter.kind, at);
    if (one[at + 1] > 0) REQUIRE(one[at] == other[at]);
    // Away from what is hidden and from the border, alpha changes nothing.
    const size_t y = at / 60, x = at / 2 % 30;
    if (y >= 4 && y < 10 && x >= 2 && x < 28) REQUIRE(one[at] == plain[at]);
  }
}

}  // namespace
}  // namespace halation::test
