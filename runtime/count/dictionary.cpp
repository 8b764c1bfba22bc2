#include "runtime/count/dictionary.h"

#include <algorithm>
#include <bit>
#include <random>

#include "kernels/count_table.h"
#include "runtime/count/bins.h"
#include "runtime/count/contract.h"

namespace halation::detail {
namespace {

using contract::count::block_bins;

// A cuckoo table can seldom be filled past a half.
constexpr size_t most_attributes = block_bins * 7 / 16;
constexpr size_t places_per_attribute = 3;
constexpr int attempts = 32;
constexpr int most_evictions = 100;

// As bin_by_list() in generators/count/bins.h reads it.
struct Cuckoo {
  int32_t bits = 0;
  std::array<uint64_t, 2> multipliers{};
  std::vector<std::optional<uint64_t>> places;

  [[nodiscard]] size_t place_of(uint64_t key, int which) const {
    return (key * multipliers[which]) >> (64 - bits);
  }

  bool insert(uint64_t key) {
    std::optional<uint64_t> homeless = key;
    size_t place = place_of(key, 0);
    for (int eviction = 0; eviction < most_evictions; ++eviction) {
      std::swap(homeless, places[place]);
      if (!homeless) return true;
      place = place_of(*homeless, place_of(*homeless, 0) == place ? 1 : 0);
    }
    return false;
  }
};

std::optional<Cuckoo> arrange(const std::vector<uint64_t>& keys) {
  if (keys.empty() || keys.size() > most_attributes) return std::nullopt;
  const size_t size =
      std::min<size_t>(block_bins, std::bit_ceil(keys.size() * places_per_attribute));
  std::mt19937_64 random(keys.size());
  for (int attempt = 0; attempt < attempts; ++attempt) {
    Cuckoo table{std::countr_zero(size), {random() | 1, random() | 1}, {}};
    table.places.resize(size);
    if (std::ranges::all_of(keys, [&](uint64_t key) { return table.insert(key); })) return table;
  }
  return std::nullopt;
}

}  // namespace

std::optional<CountList> count_expected(Call& call, const CountSource& source,
                                        const CountList& expected) {
  const View& attribute = source.attribute.value();
  Sweep sweep(call, source);
  const Marker marker(sweep);
  const Column attributes(sweep, attribute, attribute.type, Column::Strides::any);
  const View listed = call.scratch(HALATION_U64, {block_bins});
  const View totals = call.scratch(HALATION_I64, {block_bins + 1});

  // The kernel widens an attribute with zeros.
  const size_t spare_bits = 64 - (8 * halation_type_size(attribute.type));
  std::vector<uint64_t> keys(expected.size());
  std::ranges::transform(expected, keys.begin(), [&](const halation_attribute_count& entry) {
    return static_cast<uint64_t>(entry.attribute) << spare_bits >> spare_bits;
  });
  const std::optional<Cuckoo> table = arrange(keys);
  if (!table) return std::nullopt;

  // A free place repeats a key, which may then be counted there in place of its own.
  const int64_t size = std::ssize(table->places);
  std::vector<uint64_t> places(size);
  std::ranges::transform(table->places, places.begin(),
                         [&](const auto& key) { return key.value_or(keys.front()); });
  call.send(places.data(), slice(listed, 0, 0, size));
  call.zero(totals);
  sweep.run([&](const Piece& piece) {
    run_on_attributes(
        kernels::count_bin_listed, piece, marker.mark(piece), attributes,
        {Buffer(listed.data, HALATION_U64, {{size}}), table->multipliers[0], table->multipliers[1],
         table->bits, Buffer(totals.data, HALATION_I64, {{size + 1}})});
  });
  std::vector<int64_t> counts(size + 1);
  call.fetch(slice(totals, 0, 0, size + 1), counts.data());
  if (counts.back() > 0) return std::nullopt;

  CountList list;
  for (size_t index = 0; index < keys.size(); ++index) {
    const size_t second = table->place_of(keys[index], 1);
    const int64_t count =
        counts[places[second] == keys[index] ? second : table->place_of(keys[index], 0)];
    if (count > 0) list.push_back({expected[index].attribute, count});
  }
  return list;
}

}  // namespace halation::detail
