#include "runtime/count/dictionary.h"

#include <algorithm>
#include <bit>
#include <random>

#include "kernels/count_table.h"
#include "runtime/count/bins.h"
#include "runtime/count/key_table.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

namespace tuned = tuning::count::cuda;

using tuned::block_bins;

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
    for (int eviction = 0; eviction < tuned::max_evictions; ++eviction) {
      std::swap(homeless, places[place]);
      if (!homeless) return true;
      place = place_of(*homeless, place_of(*homeless, 0) == place ? 1 : 0);
    }
    return false;
  }
};

// With no places where it fails.
Cuckoo arrange(const std::vector<uint64_t>& keys) {
  if (keys.empty()) return {};
  const size_t size =
      std::min<size_t>(block_bins, std::bit_ceil(keys.size() * tuned::places_per_attribute));
  std::mt19937_64 random(keys.size());
  for (int attempt = 0; attempt < tuned::cuckoo_attempts; ++attempt) {
    Cuckoo table{std::countr_zero(size), {random() | 1, random() | 1}, {}};
    table.places.resize(size);
    if (std::ranges::all_of(keys, [&](uint64_t key) { return table.insert(key); })) return table;
  }
  return {};
}

// The distinct attributes of a sample, or none if it has probably missed others.
CountList expected_attributes(const View& attribute, std::span<const int64_t> sample) {
  KeyTable table(attribute.type == HALATION_U64);
  table.add(sample);
  if (table.hashed_keys() > tuned::max_listed_attributes) return {};
  CountList seen = table.take_list();
  // The share of a sample that is seen once is about that of the events which it has not seen.
  const auto once = std::ranges::count(seen, 1, &halation_attribute_count::count);
  return once > std::ssize(seen) / 100 && std::ssize(sample) < element_count(attribute)
             ? CountList()
             : seen;
}

class Dictionary {
 public:
  Dictionary(const View& attribute, std::span<const int64_t> sample)
      : expected_(expected_attributes(attribute, sample)) {
    // The kernel widens an attribute with zeros.
    const size_t spare_bits = 64 - (8 * halation_type_size(attribute.type));
    for (const halation_attribute_count& entry : expected_) {
      keys_.push_back(static_cast<uint64_t>(entry.attribute) << spare_bits >> spare_bits);
    }
    table_ = arrange(keys_);
    // A free place repeats a key, which may then be counted there in place of its own.
    for (const std::optional<uint64_t>& key : table_.places) {
      places_.push_back(key.value_or(keys_.front()));
    }
  }

  [[nodiscard]] const Cuckoo& table() const { return table_; }
  // Empty where there is no table.
  [[nodiscard]] const std::vector<uint64_t>& places() const { return places_; }

  [[nodiscard]] CountList list_of(const std::vector<int64_t>& counts) const {
    CountList list;
    for (size_t index = 0; const uint64_t key : keys_) {
      const size_t second = table_.place_of(key, 1);
      const int64_t count = counts[places_[second] == key ? second : table_.place_of(key, 0)];
      if (count > 0) list.push_back({expected_[index].attribute, count});
      ++index;
    }
    return list;
  }

 private:
  CountList expected_;
  std::vector<uint64_t> keys_, places_;
  Cuckoo table_;
};

}  // namespace

std::optional<CountList> count_sampled(Call& call, const Source& source, const View& attribute,
                                       std::span<const int64_t> sample) {
  Pass pass(call, source, bin_limits(source, block_bins));
  const Marker marker(pass);
  const Column attributes(pass, attribute, attribute.type, Column::Strides::any);
  const View listed = call.scratch(HALATION_U64, {block_bins});
  const View totals = call.scratch(HALATION_I64, {block_bins + 1});
  call.zero(totals);

  std::optional<Dictionary> dictionary;
  int64_t size = 0;
  pass.run([&](const Chunk& chunk) {
    if (dictionary && size == 0) return;
    const Buffer mask = marker.mark(chunk);
    // The host makes it while the GPU marks the first chunk.
    if (!dictionary) {
      size = std::ssize(dictionary.emplace(attribute, sample).places());
      if (size == 0) return;
      call.send(dictionary->places().data(), slice(listed, 0, 0, size));
    }
    const Cuckoo& table = dictionary->table();
    kernels::BinMarked arguments =
        marked_attributes(chunk, mask, attributes, Buffer(totals.data, HALATION_I64, {{size + 1}}));
    arguments.keys = Buffer(listed.data, HALATION_U64, {{size}});
    arguments.first_multiplier = table.multipliers[0];
    arguments.second_multiplier = table.multipliers[1];
    arguments.bits = table.bits;
    chunk.launcher.run(kernels::BinMarked::find({kernels::BinMarked::Operation::bin_listed}),
                       arguments);
  });
  if (!dictionary || size == 0) return std::nullopt;
  std::vector<int64_t> counts(size + 1);
  call.fetch(slice(totals, 0, 0, size + 1), counts.data());
  if (counts.back() > 0) return std::nullopt;
  return dictionary->list_of(counts);
}

}  // namespace halation::detail::count
