#include "runtime/count/key_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

using namespace tuning::count::host;

}  // namespace

// One multiplication alone would crowd some evenly spaced keys together.
size_t KeyTable::home_of(int64_t key) const {
  const uint64_t mixed = static_cast<uint64_t>(key) * 0x9e3779b97f4a7c15;
  return ((mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93) >> shift_;
}

halation_attribute_count& KeyTable::slot_of(int64_t key, size_t home) {
  while (slots_[home].attribute != key && slots_[home].count != 0) {
    home = (home + 1) & (slots_.size() - 1);
  }
  return slots_[home];
}

void KeyTable::make_room(size_t more) {
  const size_t keys = size_ + more;
  const size_t wanted = std::max(2 * keys, std::min(cached_slots, cached_slots_per_key * keys));
  if (wanted <= slots_.size()) return;
  const auto old = std::exchange(slots_, CountList(std::bit_ceil(wanted)));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const halation_attribute_count& entry : old) {
    if (entry.count != 0) slot_of(entry.attribute, home_of(entry.attribute)) = entry;
  }
}

void KeyTable::hash(std::span<const int64_t> keys) {
  make_room(keys.size());
  std::array<size_t, hash_batch> homes;
  for (size_t index = 0; index < keys.size(); ++index) {
    homes[index] = home_of(keys[index]);
    __builtin_prefetch(&slots_[homes[index]]);
  }
  size_t added = 0;
  for (size_t index = 0; index < keys.size(); ++index) {
    halation_attribute_count& slot = slot_of(keys[index], homes[index]);
    added += slot.count == 0 ? 1 : 0;
    slot = {keys[index], slot.count + 1};
  }
  size_ += added;
}

void KeyTable::add_to_sorted(CountList entries) {
  sort_and_join(entries, is_unsigned_);
  sorted_.add(std::move(entries), is_unsigned_);
}

void KeyTable::add(std::span<const int64_t> keys) {
  while (!keys.empty() && size_ <= max_hashed_keys) {
    const size_t some = std::min(hash_batch, keys.size());
    hash(keys.first(some));
    keys = keys.subspan(some);
  }
  for (const int64_t key : keys) {
    if (unsorted_.empty()) unsorted_.reserve(max_unsorted_keys);
    unsorted_.push_back({key, 1});
    if (unsorted_.size() == max_unsorted_keys) add_to_sorted(std::exchange(unsorted_, {}));
  }
}

CountList KeyTable::take_list() {
  std::ranges::copy_if(slots_, std::back_inserter(unsorted_),
                       [](const halation_attribute_count& entry) { return entry.count != 0; });
  add_to_sorted(std::move(unsorted_));
  return std::move(sorted_.counts());
}

}  // namespace halation::detail::count
