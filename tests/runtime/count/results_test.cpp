// Where threshold-count's results go: users' structs, buffers that are too small, and refusals.
#include "tests/support/count_checks.h"

namespace halation::test {
namespace {

struct Wide {
  size_t x, y, attribute;
  double value;

  bool operator==(const Wide&) const = default;
};

// Its members are in another order, of mixed widths, and with one more between them.
struct Mixed {
  float value;
  int16_t attribute;
  uint8_t y, x;
  int32_t note;

  bool operator==(const Mixed&) const = default;
};

TEMPLATE_TEST_CASE("structs are counted and selected where they lie", "[count]", Wide, Mixed) {
  Random random(1);
  const Tensor area = random.integers({5, 6}, 0, 9);
  std::vector<TestType> events(GENERATE(0, 5, 50'001));
  std::vector<TestType> kept;
  Counts counts;
  for (TestType& event : events) {
    event.x = static_cast<uint8_t>(random.between(0, 6));
    event.y = static_cast<uint8_t>(random.between(0, 5));
    event.attribute = static_cast<uint8_t>(random.between(0, 200));
    event.value = static_cast<float>(random.between(0, 9));
    if (event.x < 6 && event.y < 5 && event.value > area.values[(event.y * 6) + event.x]) {
      kept.push_back(event);
      ++counts[event.attribute];
    }
  }

  Execution from_host = execution();
  from_host.device = backend.device;
  const Array host_area(area, HALATION_F32, {.device = HALATION_CPU});
  REQUIRE(as_map(count(events, host_area, from_host)) == counts);
  REQUIRE(select(events, host_area, from_host) == kept);

  const GuardedMemory input(events.size() * sizeof(TestType), backend.device, Edge::end);
  const GuardedMemory apart(kept.size() * sizeof(TestType), backend.device, Edge::end);
  input.write(std::as_bytes(std::span(events)));
  apart.write(std::vector<std::byte>(apart.size()));
  const auto structs = [](const GuardedMemory& memory) {
    return events_of(reinterpret_cast<TestType*>(memory.data()), memory.size() / sizeof(TestType),
                     backend.device);
  };
  for (const GuardedMemory* output : {&apart, &input}) {
    Selected selected;
    selected.events = structs(*output);
    REQUIRE(select(structs(input), Array(area, HALATION_F64), selected, execution()) ==
            kept.size());
    std::vector<TestType> written(output->size() / sizeof(TestType));
    output->read(std::as_writable_bytes(std::span(written)));
    written.resize(kept.size());
    REQUIRE(written == kept);
  }
}

TEST_CASE("columns of one width are selected together", "[count]") {
  const halation_type type = GENERATE(HALATION_I32, HALATION_I64);
  const bool with_x = GENERATE(false, true);
  Random random(1);
  const Shape size{20'011};
  const std::array inputs{random.integers(size, 0, 4), random.integers(size, 0, 4),
                          random.integers(size, -999, 999), random.integers(size, 0, 9)};
  std::vector<Array> from, to;
  std::array<Numbers, 4> expected;
  for (size_t field = 0; field < inputs.size(); ++field) {
    for (int64_t event = 0; event < size[0]; ++event) {
      if (inputs[3].values[event] > 4) expected[field].push_back(inputs[field].values[event]);
    }
    const Shape room{std::ssize(expected[field])};
    const halation_type own = field == 3 && type == HALATION_I64 ? HALATION_F64 : type;
    from.emplace_back(inputs[field], own, random.layout(size));
    to.emplace_back(room, own, random.layout(room));
  }
  Selected selected;
  selected.events = {with_x ? View(to[0]) : View(), to[1], to[2], to[3]};
  REQUIRE(select(Events{from[0], from[1], from[2], from[3]},
                 Array(Tensor::filled({5, 5}, 4), HALATION_F32), selected,
                 execution()) == expected[0].size());
  for (size_t field = with_x ? 0 : 1; field < to.size(); ++field) {
    require_values(to[field], expected[field]);
  }
}

TEST_CASE("one call gives every result", "[count]") {
  const Array image = column({5, 0, 7, 9}, HALATION_U8);
  const Array labels = column({2, 2, 1, 2}, HALATION_I32);
  const Array bins({2}, HALATION_I64);
  const Array outside({1}, HALATION_I64);
  const Array total(Shape(), HALATION_I64);
  const Array mask({4}, HALATION_U8);
  const Array indices({3}, HALATION_I64);
  std::vector<AttributeCount> list(2);
  size_t found = 0;
  size_t selected = 0;
  Tally tally;
  halation_count_results results = halation_count_results_defaults();
  results.counts = list.data();
  results.found = &found;
  results.tally = tally.get();
  results.bins = &bins;
  results.outside = &outside;
  results.mask = &mask;
  results.selected_found = &selected;
  results.total = &total;
  const Execution settings = execution();

  // Either buffer is one too short, or neither.
  const auto [attributes, events] = GENERATE(table<size_t, int64_t>({{1, 3}, {2, 2}, {2, 3}}));
  const View room = indices.slice(0, 0, events);
  results.capacity = attributes;
  results.indices = &room;
  const halation_status status =
      halation_count_image(&image, &labels, nullptr, &results, &settings);
  REQUIRE(found == 2);
  REQUIRE(selected == 3);
  if (attributes < 2 || events < 3) {
    REQUIRE(status == HALATION_BUFFER_TOO_SMALL);
    for (const Array* output : {&bins, &outside, &total, &mask, &indices})
      CHECK(output->untouched());
    CHECK(list[0].count == 0);
    CHECK(tally.counts().empty());
    return;
  }
  REQUIRE(status == HALATION_OK);
  CHECK(as_map(list) == Counts{{1, 1}, {2, 2}});
  CHECK(as_map(tally.counts()) == Counts{{1, 1}, {2, 2}});
  require_values(bins, {0, 1});
  require_values(outside, {2});
  require_values(total, {3});
  require_values(mask, {1, 0, 1, 1});
  require_values(indices, {0, 2, 3});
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

  const Array floats({3}, HALATION_F32);
  const auto refused_selection = [&](const std::string& words, const Selected& selected) {
    require_refusal(HALATION_INVALID_ARGUMENT, words,
                    [&] { select(Pixels(reals), 0.0, selected, execution()); });
  };
  refused_selection("results.selected.value is i64; it must be f32",
                    {{{}, {}, {}, bins}, {}, {}, {}});
  refused_selection("results.selected.x is given", {{bins, {}, {}, {}}, {}, {}, {}});
  refused_selection("must have one length", {{{}, {}, {}, floats}, bins, {}, {}});
  refused_selection("results.mask is f32", {{}, {}, floats, {}});
  refused_selection("results.indices overlaps results.total", {{}, bins, {}, bins.slice(0, 3, 1)});
  REQUIRE(bins.untouched());
  REQUIRE(floats.untouched());
}

}  // namespace
}  // namespace halation::test
