#include "halation/count.hpp"

#include <cmath>

#include "tests/reference/operations.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

using reference::Counts;

constexpr std::array comparisons{HALATION_GT, HALATION_GE, HALATION_LT,
                                 HALATION_LE, HALATION_EQ, HALATION_NE};

Counts as_map(const std::vector<AttributeCount>& list, bool is_unsigned = false) {
  Counts counts;
  for (const auto& [bits, count] : list) {
    const Number attribute =
        is_unsigned ? static_cast<Number>(static_cast<uint64_t>(bits)) : static_cast<Number>(bits);
    if (!counts.empty() && attribute <= counts.rbegin()->first) FAIL("attributes do not ascend");
    counts[attribute] = count;
  }
  return counts;
}

Array column(const Numbers& values, halation_type type, int repeats = 1) {
  Numbers all;
  for (int turn = 0; turn < repeats; ++turn) all.insert(all.end(), values.begin(), values.end());
  return {{{std::ssize(all)}, all}, type};
}

// Both forms of result: the list, and stated bins with the rest outside them.
template <class Source>
void require_counts(const Source& source, const Threshold& threshold, const Counts& expected,
                    Random& random) {
  REQUIRE(as_map(count(source, threshold, execution())) == expected);

  const int64_t first = random.between(-3, 3);
  const int64_t size = random.pick<int64_t>({1, 7, 256, HALATION_MAX_BINS});
  Numbers totals(size);
  Number others = 0;
  for (const auto& [attribute, events] : expected) {
    const Number bin = attribute - static_cast<Number>(first);
    const bool inside = bin >= 0 && bin < static_cast<Number>(size);
    (inside ? totals[static_cast<size_t>(bin)] : others) += static_cast<Number>(events);
  }
  const Array counts({size}, HALATION_I64, random.layout({size}));
  const Array outside({1}, HALATION_I64);
  const Bins bins(counts, first, outside);
  count(source, threshold, bins,
        WithWorkspace(count_workspace(source, threshold, bins, execution())));
  require_values(counts, totals);
  require_values(outside, {others});
}

// Few distinct values, so that equality happens, with a float's special values among them.
Tensor random_levels(Random& random, const Shape& shape, halation_type type) {
  Tensor levels = random.integers(shape, -2, 6);
  for (Number& level : levels.values) {
    if (random.one_in(8)) level = random.pick<Number>({nan, infinity, -infinity, -0.0, 0.1, 1e-40});
    level = reference::stored(level, type);
  }
  return levels;
}

halation_type random_level_type(Random& random) {
  return random.pick({HALATION_U8, HALATION_I16, HALATION_U32, HALATION_F32, HALATION_F64});
}

TEST_CASE("events at the edges of the rules", "[count]") {
  const int64_t repeats = GENERATE(1, 30'000);
  const halation_type real = GENERATE(HALATION_F32, HALATION_F64);
  const auto repeated = [&](const Numbers& values, halation_type type) {
    return column(values, type, static_cast<int>(repeats));
  };
  const Array x = repeated({0, 0, 1, 1, 0, 1, 1, 2, -1, 1, 0x1p32L + 1}, HALATION_I64);
  const Array y = repeated({0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1}, HALATION_I64);
  const Array attribute = repeated({0, 1, 1, -1, 2, 0, 2, 1, 1, 0x1p40, 3}, HALATION_I64);
  const Array value = repeated({11, 10, 7, 8, 99, 0, nan, 99, 99, 5, 99}, real);
  const Array area({{2, 2}, {10.5, 7, nan, -1}}, real);
  REQUIRE(as_map(count(Events{x, y, attribute, value}, {area}, execution())) ==
          Counts{{-1, repeats}, {0, 2 * repeats}, {0x1p40, repeats}});
}

TEST_CASE("u64 attributes ascend as unsigned numbers", "[count]") {
  const Array attribute = column({0x1p64L - 1, 5, 0x1p63}, HALATION_U64);
  const Array value = column({1, 1, 1}, HALATION_F32);
  REQUIRE(as_map(count(Events{{}, {}, attribute, value}, 0.0, execution()), true) ==
          Counts{{5, 1}, {0x1p63, 1}, {0x1p64L - 1, 1}});
}

TEST_CASE("more attributes than the first guess at their number", "[count]") {
  Numbers attributes;
  Counts expected;
  for (int event = 0; event < 20'000; ++event) ++expected[attributes.emplace_back(event * 1001)];
  const Array attribute = column(attributes, HALATION_I32);
  REQUIRE(as_map(count(Events{{}, {}, attribute, attribute}, -1.0, execution())) == expected);
}

TEST_CASE("random events agree with the reference", "[count]") {
  const int seed = GENERATE(range(0, 200));
  CAPTURE(seed);
  Random random(seed);
  const Shape size{random.between(0, random.pick({3, 600, 600, seed < 20 ? 300'000 : 20'000}))};
  const bool narrow = random.one_in(2);
  const auto integer = [&] {
    return narrow ? HALATION_I32 : random.pick({HALATION_I16, HALATION_I32, HALATION_I64});
  };
  const halation_type value_type = narrow ? HALATION_F32 : random_level_type(random);
  const halation_type area_type = narrow ? HALATION_F32 : random_level_type(random);
  const Tensor area =
      random_levels(random, {random.between(0, 9), random.between(1, 9)}, area_type);
  const Tensor x = random.integers(size, -1, 9);
  const Tensor y = random.integers(size, -1, 9);
  const Tensor attribute = random.integers(size, random.pick({0, 0, -5}), random.pick({3, 300}));
  const Tensor value = random_levels(random, size, value_type);
  const halation_comparison comparison = comparisons[random.between(0, 5)];
  CAPTURE(size, value_type, area_type, comparison);

  const auto place = [&](const Tensor& tensor, halation_type type) {
    return Array(tensor, type, random.layout(tensor.shape));
  };
  const std::array columns{place(x, integer()), place(y, integer()), place(attribute, integer()),
                           place(value, value_type)};
  const Events events{columns[0], columns[1], columns[2], columns[3]};
  const Array area_array = place(area, area_type);
  require_counts(events, {area_array, comparison},
                 reference::count(attribute.values, value.values,
                                  reference::look_up(area, x.values, y.values), comparison),
                 random);
  require_counts(events, {2.0, comparison},
                 reference::count(attribute.values, value.values, Numbers(size[0], 2), comparison),
                 random);
}

TEST_CASE("random images agree with the reference", "[count]") {
  const int seed = GENERATE(range(0, 200));
  CAPTURE(seed);
  Random random(seed);
  const Shape shape{random.between(1, random.pick({3, 40, 300})), random.between(1, 400)};
  const halation_type type = random_level_type(random);
  const Tensor image = random_levels(random, shape, type);
  const Array image_array(image, type, random.layout(shape));
  const halation_comparison comparison = comparisons[random.between(0, 5)];
  CAPTURE(shape, type, comparison);

  const bool labelled = random.one_in(3);
  const Tensor labels = random.integers(shape, 0, labelled ? 20 : 0);
  const Array label_array(labels, random.pick({HALATION_U8, HALATION_I64}), random.layout(shape));
  const Pixels pixels(image_array, labelled ? std::optional<View>(label_array) : std::nullopt);
  if (random.one_in(3)) {
    const halation_type area_type = random_level_type(random);
    const Tensor area = random_levels(random, shape, area_type);
    const Array area_array(area, area_type, random.layout(shape));
    require_counts(pixels, {area_array, comparison},
                   reference::count(labels.values, image.values, area.values, comparison), random);
  } else {
    const double level = random.pick({0.0, 2.0, 0.1, 2.5, -1.0, 1e-40, 1e300, std::nan("")});
    CAPTURE(level);
    require_counts(pixels, {level, comparison},
                   reference::count(labels.values, image.values,
                                    Numbers(image.values.size(), level), comparison),
                   random);
  }
}

TEST_CASE("a count past 2^31", "[count]") {
  const Array ones = Array::filled({65'536, 32'769}, HALATION_U8, 1);
  REQUIRE(as_map(count(Pixels(ones), 0.0, execution())) == Counts{{0, 2'147'549'184}});
}

TEST_CASE("a list that is too short reports the size it needs", "[count]") {
  const Array image = column({1, 2, 3}, HALATION_U8);
  const halation_count_options options = halation_count_defaults();
  AttributeCount only{-7, -7};
  size_t found = 0;
  halation_count_results results = halation_count_results_defaults();
  results.counts = &only;
  results.capacity = 1;
  results.found = &found;
  const Execution settings = execution();
  REQUIRE(halation_count_image(&image, &image, &options, &results, &settings) ==
          HALATION_BUFFER_TOO_SMALL);
  REQUIRE(found == 3);
  REQUIRE(only.count == -7);
}

TEST_CASE("a refused count says why, and writes nothing", "[count]") {
  const Array integers = column({1, 2, 3}, HALATION_I32);
  const Array reals = column({1, 2, 3}, HALATION_F32);
  const Array area(Tensor::filled({2, 2}, 0), HALATION_F32);
  const Array bins({4}, HALATION_I64);
  const auto refused = [&](const std::string& words, const auto& source,
                           const Threshold& threshold) {
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { count(source, threshold, Bins(bins), execution()); });
  };
  refused("events.x is f32", Events{reals, integers, integers, reals}, {area});
  refused("events.y has shape [2]", Events{integers, integers.slice(0, 0, 2), integers, reals},
          {area});
  refused("area has shape [3]", Events{integers, integers, integers, reals}, {reals});
  refused("area has shape [2, 2] and image has [3]", Pixels(reals), {area});
  refused("labels is f32", Pixels(reals, reals), 0.0);
  REQUIRE(bins.untouched());
}

}  // namespace
}  // namespace halation::test
