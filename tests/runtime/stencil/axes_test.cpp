// A size, a sigma and a border for each axis, on any of an array's axes; and the widest integers.
#include <algorithm>
#include <numeric>

#include "tests/support/stencil_checks.h"

namespace halation::test {
namespace {

TEST_CASE("random axes, sizes and borders agree with the reference", "[stencil]") {
  const int seed = GENERATE(range(0, 300));
  Random random(seed);
  Shape shape(random.between(1, 4));
  for (int64_t& extent : shape) extent = random.between(1, 6);
  shape[random.between(0, std::ssize(shape) - 1)] = random.between(1, 80);
  std::vector<int32_t> along(shape.size());
  std::iota(along.begin(), along.end(), random.one_in(2) ? 0 : -std::ssize(shape));
  for (int32_t& axis : along) std::swap(axis, along[random.between(0, std::ssize(along) - 1)]);
  along.resize(random.between(1, std::min<int64_t>(std::ssize(shape), 3)));

  Shape sizes;
  std::vector<double> sigmas;
  std::vector<int64_t> order;
  std::vector<halation_border> modes;
  while (sizes.size() < along.size()) {
    sizes.push_back(random.one_in(3) ? 1 : random.between(2, 7));
    sigmas.push_back(static_cast<double>(sizes.back() - 1) / 5);
    order.push_back(random.pick({0, 0, 1, 3}));
    modes.push_back(borders[random.between(0, 5)]);
  }
  const Filter filter = random.pick({box(sizes), binomial(sizes), gaussian(sigmas),
                                     gaussian(sigmas, order, 2.6), median(sizes), erode(sizes)});
  StencilOptions options = random_options(
      random, filter.kind == HALATION_FILTER_GAUSSIAN ? Shape(sizes.size(), 1) : sizes);
  options.set_along(along).set_borders(modes);
  const halation_type from = random_input_type(random);
  const halation_type to = random.one_in(3) ? random.any_type() : from;
  CAPTURE(seed, shape, along, sizes, order, modes, from, to, filter.kind);
  const Tensor image = random.tensor(shape, from);
  require_as_reference(image, Array(image, from, random.layout(shape)), filter,
                       Array(shape, to, random.layout(shape)), options);
}

TEST_CASE("a Gaussian's derivatives are those of what it blurs", "[stencil]") {
  // 3 y + x^2, whose slope along y is 3 and whose curvature along x is 2.
  Tensor field = Tensor::filled({61, 61}, 0);
  reference::for_each_index(field.shape, [&](const Shape& at) {
    field.values[field.offset(at)] = static_cast<Number>((3 * at[0]) + (at[1] * at[1]));
  });
  const auto middle = [&](const std::vector<int64_t>& order) {
    const Array output(field.shape, HALATION_F64);
    stencil(Array(field, HALATION_F64), gaussian({2, 3}, order, 9), output, {}, execution());
    return output.read()[field.offset({30, 30})];
  };
  REQUIRE(std::abs(middle({1, 0}) - 3) < 1e-9);
  REQUIRE(std::abs(middle({0, 1}) - 60) < 1e-9);
  REQUIRE(std::abs(middle({0, 2}) - 2) < 1e-9);
  REQUIRE(std::abs(middle({1, 1})) < 1e-9);
}

TEST_CASE("options of an earlier, shorter struct keep their meaning", "[stencil]") {
  const Array line(Tensor{{3}, {3, 6, 9}}, HALATION_U8), output({3}, HALATION_U8);
  StencilOptions options(HALATION_BORDER_WRAP);
  options.set_along({5, 5}).set_borders({HALATION_BORDER_EDGE});
  options.struct_size = offsetof(halation_stencil_options, along_count);
  const Execution settings = execution();
  REQUIRE(halation_filter(&line, HALATION_FILTER_BOX, 3, &output, &options, &settings) ==
          HALATION_OK);
  require_values(output, {6, 6, 6});
}

// A sum of these has more bits than the reference's numbers.
TEST_CASE("sums of 64-bit integers are exact", "[stencil]") {
  __extension__ using Wide = __int128;
  const halation_type from = GENERATE(HALATION_I64, HALATION_U64);
  const halation_type to = GENERATE(HALATION_I64, HALATION_U64, HALATION_I32);
  Random random(from + to);
  for (const int64_t largest : {1, 9, 50'000'000}) {
    Tensor line = random.tensor({200}, from);
    sprinkle(random, line, 3,
             {0, 1, 2, 5, reference::stored(-infinity, from), reference::stored(infinity, from)});
    const Tensor weights = random.integers({3}, random.pick<int64_t>({0, -largest}), largest);
    const int64_t divisor = random.between(1, 2) * random.between(1, 2 * largest);
    Numbers expected;
    for (size_t at = 0; at < line.values.size(); ++at) {
      Wide sum = 0;
      for (size_t tap = 0; tap < 3; ++tap) {
        sum += static_cast<Wide>(weights.values[tap]) *
               static_cast<Wide>(line.values[(at + tap + 199) % 200]);
      }
      const Wide rest = ((sum % divisor) + divisor) % divisor;
      const Wide below = (sum - rest) / divisor;
      const bool rounds_up = 2 * rest > divisor || (2 * rest == divisor && below % 2 != 0);
      expected.push_back(reference::stored(static_cast<Number>(below + (rounds_up ? 1 : 0)), to));
    }
    StencilOptions options(HALATION_BORDER_WRAP);
    options.divisor = static_cast<double>(divisor);
    const Array output(line.shape, to);
    stencil(Array(line, from), on_host(weights), output, options, execution());
    CAPTURE(from, to, largest, divisor);
    require_values(output, expected);
  }
}

TEST_CASE("64-bit integers under the named filters", "[stencil]") {
  const Tensor image = Random(1).integers({9, 70}, -(int64_t{1} << 45), int64_t{1} << 45);
  for (const Filter& filter : {box(3), box(15), gaussian(1), laplace(), sobel(), median(3)}) {
    CAPTURE(filter.kind, filter.parameter);
    require_as_reference(image, HALATION_I64, filter);
  }
}

TEST_CASE("an array of bool is one of bytes", "[stencil]") {
  const std::array<bool, 7> mask{true, true, true, false, true, false, false};
  std::array<bool, 7> opened{};
  stencil(View(mask.data(), {7}), opening(3), View(opened.data(), {7}));
  REQUIRE(opened == std::array{true, true, true, false, false, false, false});
}

}  // namespace
}  // namespace halation::test
