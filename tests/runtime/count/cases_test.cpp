// Threshold-count's worked examples, and sizes past 32 bits.
#include "kernels/count_table.h"
#include "tests/support/count_checks.h"
#include "tests/support/kernel_tables.h"

namespace halation::test {
namespace {

const CoveredTable covered("[count]", detail::count::kernels::count_table);

// One element of the array at every index, which takes no memory.
View repeated_along(View view, int axis, int64_t extent) {
  view.shape[axis] = extent;
  view.strides[axis] = 0;
  return view;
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
  const Events events{x, y, attribute, value};
  REQUIRE(as_map(count(events, {area}, execution())) ==
          Counts{{-1, repeats}, {0, 2 * repeats}, {0x1p40, repeats}});

  const std::array kept{Array({4 * repeats}, HALATION_I64), Array({4 * repeats}, HALATION_I64)};
  Selected selected;
  selected.events.x = kept[0];
  selected.events.y = kept[1];
  REQUIRE(std::cmp_equal(select(events, {area}, selected, execution()), 4 * repeats));
  require_values(kept[0], repeated({0, 1, 1, 1}, HALATION_I64).read());
  require_values(kept[1], repeated({0, 0, 1, 1}, HALATION_I64).read());
}

TEST_CASE("a comparison is exact whatever the two types", "[count]") {
  const auto selected = [](const Array& image, const Threshold& threshold) {
    return select(Pixels(image), threshold, {}, execution());
  };
  const Array tenth = column({0.1}, HALATION_F32);
  CHECK(selected(tenth, {0.1, HALATION_GT}) == 1);
  CHECK(selected(tenth, {0.1, HALATION_EQ}) == 0);
  CHECK(selected(tenth, {column({0.1}, HALATION_F64), HALATION_GT}) == 1);
  const Array odd = column({0x1p24 + 1}, HALATION_I32);
  CHECK(selected(odd, {column({0x1p24}, HALATION_F32), HALATION_GT}) == 1);
  CHECK(selected(column({0x1p32 - 1}, HALATION_U32), {column({-1}, HALATION_I32), HALATION_EQ}) ==
        0);
  CHECK(selected(column({1e-44}, HALATION_F32), {0.0, HALATION_GT}) == 1);
}

TEST_CASE("a count past 2^31", "[count][huge]") {
  const Array ones = Array::filled({65'536, 32'769}, HALATION_U8, 1);
  REQUIRE(as_map(count(Pixels(ones), 0.0, execution())) == Counts{{0, 2'147'549'184}});
}

TEST_CASE("more than 2^31 events have their counts and indices", "[count][huge]") {
  constexpr int64_t size = (int64_t{1} << 31) + 1000;
  const Array values = Array::filled({size}, HALATION_U8, 0);
  const Array one = column({1}, HALATION_U8);
  for (const int64_t index : {int64_t{5}, size - 1000, size - 1})
    copy(one, values.slice(0, index, 1));
  const Array indices({3}, HALATION_I64);
  const Array total({1}, HALATION_I64);
  const Events events{{}, {}, values, values};
  select(events, 0.0, {{}, indices, {}, total}, execution());
  require_values(indices, {5, size - 1000, size - 1});
  require_values(total, {3});
  REQUIRE(as_map(count(events, -1.0, execution())) == Counts{{0, size - 3}, {1, 3}});
}

TEST_CASE("more than 2^31 events are selected", "[.][gpu]") {
  constexpr int64_t size = (int64_t{1} << 31) + 1000;
  const Array values = Array::filled({size}, HALATION_U8, 1);
  copy(column({0}, HALATION_U8), values.slice(0, 7, 1));
  copy(column({9}, HALATION_U8), values.slice(0, size - 2, 1));
  const Array kept = Array::filled({size}, HALATION_U8, 0);
  Selected selected;
  selected.events.value = kept;
  REQUIRE(std::cmp_equal(select(Pixels(values), 0.0, selected), size - 1));
  REQUIRE(as_map(count(Pixels(kept, kept), -1.0)) == Counts{{0, 1}, {1, size - 2}, {9, 1}});
  const Array end({3}, HALATION_U8);
  copy(kept.slice(0, size - 3, 3), end);
  require_values(end, {9, 1, 0});
}

// CUDA takes 2^24 pixels at a time, and sorts 2^26.
TEST_CASE("scattered attributes are grouped across pieces", "[count][huge]") {
  const int64_t distinct = GENERATE(1000, 20'000);
  const int64_t rows = on_gpu() ? (int64_t{5} << 24) / distinct : 20;
  Random random(1);
  const Tensor keys = random.tensor({1, distinct}, HALATION_I64);
  const Array labels(keys, HALATION_I64);
  const Array image = Array::filled({rows, distinct}, HALATION_U8, 1);
  Counts expected;
  for (const Number key : keys.values) expected[key] += rows;
  const bool agrees =
      as_map(count(Pixels(image, repeated_along(labels, 0, rows)), 0.0, execution())) == expected;
  REQUIRE(agrees);
}

}  // namespace
}  // namespace halation::test
