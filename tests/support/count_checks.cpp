#include "tests/support/count_checks.h"

#include <algorithm>

namespace halation::test {
namespace {

halation_comparison comparison_of(const CountCase& given) {
  return static_cast<halation_comparison>(given.threshold.options().comparison);
}

// As columns, which an image has in its own shape, or not at all.
Events columns_of(const CountCase& given) {
  const auto* pixels = std::get_if<Pixels>(&given.source);
  if (pixels == nullptr) return std::get<Events>(given.source);
  return {{}, {}, pixels->labels.value_or(View()), pixels->image};
}

template <class Source>
void require_columns(const Source& source, const CountCase& given, const Counts& expected,
                     Random& random) {
  const int own_type = columns_of(given).attribute.type;
  const auto type = own_type != 0 ? static_cast<halation_type>(own_type) : HALATION_I64;
  const int64_t found = std::ssize(expected);
  const Shape room{random.pick({found, std::max(found, std::ssize(given.values))})};
  const bool is_plain = random.one_in(2);
  CAPTURE(room, is_plain);
  Tensor attributes = Tensor::filled(room, 77);
  Tensor counts = attributes;
  const Array attribute_array(attributes, type, is_plain ? Layout() : random.layout(room));
  const Array count_array(counts, HALATION_I64, is_plain ? Layout() : random.layout(room));
  if (found > 0) {
    const List small{attribute_array.slice(0, 0, found - 1), count_array.slice(0, 0, found - 1)};
    require_refusal(HALATION_BUFFER_TOO_SMALL, "there are " + std::to_string(found),
                    [&] { count(source, given.threshold, small, execution()); });
    require_values(attribute_array, attributes.values);
    require_values(count_array, counts.values);
  }

  const List list{attribute_array, count_array};
  const WithWorkspace workspace(count_workspace(source, given.threshold, list, execution()));
  REQUIRE(count(source, given.threshold, list, workspace) == expected.size());
  for (size_t place = 0; const auto& [attribute, events] : expected) {
    attributes.values[place] = attribute;
    counts.values[place++] = static_cast<Number>(events);
  }
  require_values(attribute_array, attributes.values);
  require_values(count_array, counts.values);
}

}  // namespace

Counts as_map(const std::vector<AttributeCount>& list, bool is_unsigned) {
  Counts counts;
  for (const auto& [bits, count] : list) {
    const Number attribute =
        is_unsigned ? static_cast<Number>(static_cast<uint64_t>(bits)) : static_cast<Number>(bits);
    if (!counts.empty() && attribute <= counts.rbegin()->first) FAIL("attributes do not ascend");
    counts.emplace_hint(counts.end(), attribute, count);
  }
  return counts;
}

Array column(const Numbers& values, halation_type type, int repeats) {
  Numbers all;
  for (int turn = 0; turn < repeats; ++turn) all.insert(all.end(), values.begin(), values.end());
  return {{{std::ssize(all)}, all}, type};
}

void require_counts(const CountCase& given, Random& random) {
  const Counts expected =
      reference::count(given.attributes, given.values, given.thresholds, comparison_of(given));
  const auto first = random.pick<int64_t>({-200, -3, 0, 0, 1, 250});
  const auto size = random.pick<int64_t>({0, 1, 7, 256, 256, 2000, 20'000});
  CAPTURE(first, size);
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

  const auto count_both = [&](const auto& source) {
    const size_t bytes = count_workspace(source, given.threshold, execution());
    const auto list = random.one_in(2) ? count(source, given.threshold, execution())
                                       : count(source, given.threshold, WithWorkspace(bytes));
    // Not REQUIRE(a == b), which would print both.
    const bool agrees = as_map(list, columns_of(given).attribute.type == HALATION_U64) == expected;
    REQUIRE(agrees);
    require_columns(source, given, expected, random);
    count(source, given.threshold, bins,
          WithWorkspace(count_workspace(source, given.threshold, bins, execution())));
  };
  std::visit(count_both, given.source);
  require_values(counts, totals);
  require_values(outside, {others});
}

void require_selection(const CountCase& given, Random& random) {
  const std::vector<size_t> expected =
      reference::select(given.values, given.thresholds, comparison_of(given));
  const int64_t found = std::ssize(expected);
  const Shape room{random.pick({found, found + 9, found / 2, std::ssize(given.values)})};
  CAPTURE(found, room);
  constexpr Number unwritten = 77;
  const auto output = [&](int type) {
    return Array(Tensor::filled(room, unwritten), static_cast<halation_type>(type),
                 random.layout(room));
  };
  const auto require_column = [&](const Array& actual, const auto& number_at) {
    Numbers wanted(room[0], unwritten);
    for (int64_t place = 0; place < std::min(found, room[0]); ++place) {
      wanted[place] = number_at(expected[place]);
    }
    require_values(actual, wanted);
  };

  const Events inputs = columns_of(given);
  const Shape shape = View(inputs.value).extents();
  const Array mask(shape, HALATION_U8, random.layout(shape));
  const Array total({1}, HALATION_I64);
  const Array indices = output(HALATION_I64);
  const Array values = output(inputs.value.type);
  const Array attributes = output(inputs.attribute.type != 0 ? inputs.attribute.type : HALATION_U8);
  Selected selected;
  const bool compacts = !random.one_in(4);
  if (compacts) {
    selected.indices = indices;
    selected.events.value = values;
    if (inputs.attribute.type != 0) selected.events.attribute = attributes;
  }
  if (random.one_in(2)) selected.mask = mask;
  if (room[0] < found || random.one_in(2)) selected.total = total;

  const size_t returned = std::visit(
      [&](const auto& source) {
        const size_t bytes = select_workspace(source, given.threshold, selected, execution());
        return select(source, given.threshold, selected, WithWorkspace(bytes));
      },
      given.source);
  REQUIRE((selected.total ? total.read()[0] : static_cast<Number>(returned)) ==
          static_cast<Number>(found));
  if (selected.mask) {
    Numbers marks(given.values.size());
    for (const size_t event : expected) marks[event] = 1;
    require_values(mask, marks);
  }
  if (!compacts) return;
  require_column(indices, [](size_t event) { return static_cast<Number>(event); });
  require_column(values, [&](size_t event) { return given.values[event]; });
  if (inputs.attribute.type != 0) {
    require_column(attributes, [&](size_t event) { return given.attributes[event]; });
  }
}

}  // namespace halation::test
