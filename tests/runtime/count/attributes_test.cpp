// Counts by attributes of every spread, and counts that accumulate.
#include "tests/support/count_checks.h"

namespace halation::test {
namespace {

Events without_places(const Array& attributes, const Array& values) {
  return {{}, {}, attributes, values};
}

TEST_CASE("attributes of any spread agree with the reference", "[count]") {
  const halation_type type =
      GENERATE(HALATION_I16, HALATION_U32, HALATION_I32, HALATION_I64, HALATION_U64);
  const int64_t distinct = GENERATE(1, 2, 1000, 3400, 6000, 90'000);
  // One event that no sample is likely to see, so that the guess from it is wrong.
  const bool has_stray = GENERATE(false, true);
  CAPTURE(type, distinct, has_stray);
  Random random(static_cast<int>(distinct));
  constexpr int64_t size = 90'000;
  const Numbers keys = random.tensor({distinct + 1}, type).values;
  Tensor attributes = Tensor::filled({size}, 0);
  Tensor values = random.integers({size}, 0, 1);
  for (int64_t event = 0; event < size; ++event) {
    attributes.values[event] = keys[distinct == size ? event : random.between(0, distinct - 1)];
  }
  if (has_stray) {
    attributes.values[1] = keys.back();
    values.values[1] = 1;
  }
  const Array attribute_array(attributes, type, random.layout({size}));
  const Array value_array(values, HALATION_F32);
  require_counts({without_places(attribute_array, value_array), 0.5, attributes.values,
                  values.values, Numbers(size, 0.5)},
                 random);
}

// On the CPU these pass from a hash map to sorting.
TEST_CASE("millions of distinct attributes are counted", "[count]") {
  constexpr int64_t distinct = 2'500'000;
  std::vector<int64_t> attributes((2 * distinct) + 7);
  for (int64_t event = 0; int64_t& attribute : attributes) {
    attribute = ((event++ * 7919 % distinct) - 1000) * 1'000'003;
  }
  const std::vector<uint8_t> values(attributes.size(), 1);
  Execution from_host = execution();
  from_host.device = backend.device;
  from_host.threads = GENERATE(1, 3);
  const auto list = count(Pixels(View(values), View(attributes)), 0.0, from_host);
  REQUIRE(std::ssize(list) == distinct);
  int64_t wrong = 0;
  for (int64_t rank = 0; const auto& [attribute, events] : list) {
    const bool comes_thrice = rank % 7919 == 0 && rank / 7919 < 7;
    if (attribute != (rank - 1000) * 1'000'003 || events != (comes_thrice ? 3 : 2)) ++wrong;
    ++rank;
  }
  REQUIRE(wrong == 0);
}

TEST_CASE("attributes that crowd together are sorted, in more than one batch", "[count]") {
  // Every other event has one attribute. The rest are squares, of which the odd ones are far
  // larger.
  constexpr int64_t squares = 600'000;
  constexpr int64_t repeats = 29;
  const auto attribute_of = [](int64_t rank) { return (rank * rank) << (rank % 2 * 20); };
  std::vector<int64_t> attributes(2 * squares * repeats, -5);
  for (int64_t event = 0; event < squares * repeats; ++event) {
    attributes[2 * event] = attribute_of(event % squares);
  }
  std::map<int64_t, int64_t> expected{{-5, squares * repeats}};
  for (int64_t rank = 0; rank < squares; ++rank) expected[attribute_of(rank)] += repeats;
  const std::vector<uint8_t> values(attributes.size(), 1);
  Execution from_host = execution();
  from_host.device = backend.device;
  from_host.threads = 1;
  const auto list = count(Pixels(View(values), View(attributes)), 0.0, from_host);
  REQUIRE(std::ranges::equal(list, expected, [](const AttributeCount& entry, const auto& wanted) {
    return entry.attribute == wanted.first && entry.count == wanted.second;
  }));
}

TEST_CASE("attributes at the ends of 64 bits keep their order", "[count]") {
  const Array values = column({1, 1, 1}, HALATION_F32);
  const auto counted = [&](const Numbers& attributes, halation_type type) {
    return as_map(count(without_places(column(attributes, type), values), 0.0, execution()),
                  type == HALATION_U64);
  };
  CHECK(counted({0x1p64L - 1, 5, 0x1p63}, HALATION_U64) ==
        Counts{{5, 1}, {0x1p63, 1}, {0x1p64L - 1, 1}});
  CHECK(counted({0x1p64L - 1, 5, 5}, HALATION_U64) == Counts{{5, 2}, {0x1p64L - 1, 1}});
  CHECK(counted({0x1p64L - 1, 0x1p64L - 2, 0x1p64L - 1}, HALATION_U64) ==
        Counts{{0x1p64L - 2, 1}, {0x1p64L - 1, 2}});
  CHECK(counted({0x1p63L - 1, 0, -0x1p63}, HALATION_I64) ==
        Counts{{-0x1p63, 1}, {0, 1}, {0x1p63L - 1, 1}});
}

TEST_CASE("a bin holds a number, not its bits", "[count]") {
  const Array values = column({1, 1}, HALATION_F32);
  const Array bins({2}, HALATION_I64);
  const Array outside({1}, HALATION_I64);
  for (const auto& [type, highest] :
       {std::pair{HALATION_U8, 255.0L}, {HALATION_U64, 0x1p64L - 1}}) {
    count(without_places(column({highest, 0}, type), values), 0.0, Bins(bins, -1, outside),
          execution());
    require_values(bins, {0, 1});
    require_values(outside, {1});
  }
  count(without_places(column({0x1p63L - 1, -0x1p63}, HALATION_I64), values), 0.0,
        Bins(bins, INT64_MAX - 1, outside), execution());
  require_values(bins, {0, 1});
  require_values(outside, {1});
}

TEST_CASE("counts accumulate over calls", "[count]") {
  Random random(1);
  const Array bins(Tensor::filled({50}, 0), HALATION_I64);
  const Array outside(Tensor::filled({1}, 0), HALATION_I64);
  Tally tally;
  Counts expected;
  for (int call = 0; call < 30; ++call) {
    const Shape size{random.between(0, random.pick({10, 5000}))};
    const Tensor attributes = random.integers(size, -20, random.pick({60, 1'000'000}));
    const Array array(attributes, random.pick({HALATION_I32, HALATION_I64}));
    const Array values(attributes, HALATION_F64);
    count_into(without_places(array, values), -10.0, tally, execution());
    count_into(without_places(array, values), -10.0, Bins(bins, 0, outside), execution());
    for (const Number attribute : attributes.values) {
      if (attribute > -10) ++expected[attribute];
    }
    if (random.one_in(5)) REQUIRE(as_map(tally.counts()) == expected);
  }
  REQUIRE(as_map(tally.counts()) == expected);
  Numbers totals(51);
  for (const auto& [attribute, events] : expected) {
    totals[attribute >= 0 && attribute < 50 ? static_cast<size_t>(attribute) : 50] +=
        static_cast<Number>(events);
  }
  require_values(outside, {totals.back()});
  totals.pop_back();
  require_values(bins, totals);
}

TEST_CASE("a tally refuses attributes that share their bits with earlier ones", "[count]") {
  const Array values = column({1, 1}, HALATION_F32);
  Tally tally;
  count_into(without_places(column({3, 4}, HALATION_I8), values), 0.0, tally, execution());
  count_into(without_places(column({0x1p64L - 1, 3}, HALATION_U64), values), 0.0, tally,
             execution());
  require_refusal(HALATION_INVALID_ARGUMENT, "separate tallies", [&] {
    count_into(without_places(column({-1, 3}, HALATION_I8), values), 0.0, tally, execution());
  });
  REQUIRE(as_map(tally.counts(), true) == Counts{{3, 2}, {4, 1}, {0x1p64L - 1, 1}});
}

}  // namespace
}  // namespace halation::test
