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

KeyTable::KeyTable(bool is_unsigned, int tables)
    : is_unsigned_(is_unsigned), batch_(std::max(min_batch_keys, unsorted_keys / tables)) {}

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
  const auto old = std::exchange(slots_, CountList(std::bit_ceil(wanted), {0, 0}));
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

// Where keys have seldom repeated they join the rest, which is quicker than merging two lists.
void KeyTable::stop_hashing() {
  is_hashing_ = false;
  unsorted_.reserve(batch_);
  if (hashed_ > 2 * size_) return;
  for (const auto& [key, count] : std::exchange(slots_, {})) {
    unsorted_.insert(unsorted_.end(), count, key);
  }
}

void KeyTable::sort_waiting() {
  std::vector<Keys> parts;
  parts.push_back(take_unsorted());
  sorted_.add(SortedKeys(std::move(parts), is_unsigned_, 1).list(), is_unsigned_);
}

void KeyTable::add(std::span<const int64_t> keys) {
  while (!keys.empty() && is_hashing_) {
    const size_t some = std::min(hash_batch, keys.size());
    hash(keys.first(some));
    keys = keys.subspan(some);
    hashed_ += some;
    const bool are_all_new = size_ == hashed_ && size_ >= min_distinct_keys;
    if (are_all_new || size_ > max_hashed_keys) stop_hashing();
  }
  if (keys.empty()) return;
  if (unsorted_.size() + keys.size() > batch_) {
    sort_waiting();
    unsorted_.reserve(batch_);
  }
  unsorted_.insert(unsorted_.end(), keys.begin(), keys.end());
}

Keys KeyTable::take_unsorted() {
  return std::exchange(unsorted_, {});
}

CountList KeyTable::take_list() {
  sort_waiting();
  std::erase_if(slots_, [](const halation_attribute_count& entry) { return entry.count == 0; });
  sort_entries(slots_, is_unsigned_);
  sorted_.add(std::move(slots_), is_unsigned_);
  return std::move(sorted_.counts());
}

}  // namespace halation::detail::count
