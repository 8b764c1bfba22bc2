#include "runtime/count/tally.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "runtime/core/error.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {
namespace {

using Entries = std::span<halation_attribute_count>;

using tuning::count::host::digit_bits;
using tuning::count::host::min_radix_entries;

// Maps attributes to u64 in the same order.
struct Rank {
  explicit Rank(bool is_unsigned) : flip(is_unsigned ? 0 : uint64_t{1} << 63) {}

  uint64_t operator()(const halation_attribute_count& entry) const {
    return static_cast<uint64_t>(entry.attribute) ^ flip;
  }

  uint64_t flip;
};

// A radix sort from the top digit that varies. Millions of distinct attributes spend most of their
// time here, and several times as long in std::sort.
void sort_entries(Entries entries, Entries scratch, const Rank& rank) {
  if (entries.size() < min_radix_entries) {
    std::ranges::sort(entries, {}, rank);
    return;
  }
  uint64_t varying = 0;
  for (const auto& entry : entries) varying |= rank(entry) ^ rank(entries.front());
  const int shift = std::max(0, static_cast<int>(std::bit_width(varying)) - digit_bits);
  const auto digit = [&](const auto& entry) { return (rank(entry) >> shift) % (1 << digit_bits); };

  std::array<size_t, 1 << digit_bits> ends{};
  for (const auto& entry : entries) ++ends[digit(entry)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), size_t{0});
  for (const auto& entry : entries) scratch[ends[digit(entry)]++] = entry;
  std::ranges::copy(scratch.first(entries.size()), entries.begin());
  if (shift == 0) return;
  for (size_t begin = 0; const size_t end : ends) {
    if (end - begin > 1) sort_entries(entries.subspan(begin, end - begin), scratch, rank);
    begin = end;
  }
}

bool has_top_bit(const CountList& list) {
  return !list.empty() && (list.front().attribute < 0 || list.back().attribute < 0);
}

}  // namespace

void sort_and_join(CountList& list, bool is_unsigned) {
  CountList scratch(list.size());
  sort_entries(list, scratch, Rank(is_unsigned));
  size_t size = 0;
  for (const halation_attribute_count& entry : list) {
    if (size > 0 && list[size - 1].attribute == entry.attribute) {
      list[size - 1].count += entry.count;
    } else {
      list[size++] = entry;
    }
  }
  list.resize(size);
}

void Tally::check(const CountList& list, bool is_unsigned) const {
  if (has_top_bit(list) && (is_unsigned ? has_negative_ : has_past_i64_)) {
    refuse(
        "the tally would hold negative attributes and ones of 2^63 or more, which share their "
        "bits; count them in separate tallies");
  }
}

void Tally::add(CountList list, bool is_unsigned) {
  check(list, is_unsigned);
  if (has_top_bit(list)) (is_unsigned ? has_past_i64_ : has_negative_) = true;
  if (list.empty()) return;
  runs_.push_back(std::move(list));
  while (runs_.size() > 1 && runs_.end()[-2].size() <= 2 * runs_.back().size()) merge_last_runs();
}

CountList& Tally::counts() {
  while (runs_.size() > 1) merge_last_runs();
  return runs_.empty() ? runs_.emplace_back() : runs_.front();
}

// In place, since after a few calls most attributes are in the older run already.
void Tally::merge_last_runs() {
  CountList& older = runs_.end()[-2];
  CountList& newer = runs_.back();
  const Rank rank(has_past_i64_);
  auto known = older.begin();
  std::erase_if(newer, [&](const halation_attribute_count& entry) {
    while (known != older.end() && rank(*known) < rank(entry)) ++known;
    if (known == older.end() || known->attribute != entry.attribute) return false;
    known->count += entry.count;
    return true;
  });

  size_t old_left = older.size();
  size_t new_left = newer.size();
  older.resize(old_left + new_left);
  while (new_left > 0) {
    const bool takes_old = old_left > 0 && rank(older[old_left - 1]) > rank(newer[new_left - 1]);
    older[old_left + new_left - 1] = takes_old ? older[old_left - 1] : newer[new_left - 1];
    --(takes_old ? old_left : new_left);
  }
  runs_.pop_back();
}

}  // namespace halation::detail::count

using namespace halation::detail;
using namespace halation::detail::count;

halation_status halation_tally_create(halation_tally** tally) {
  return guarded([&] {
    halation_tally*& result = required(tally, "tally");
    result = new halation_tally;
  });
}

void halation_tally_destroy(halation_tally* tally) {
  delete tally;
}

halation_status halation_tally_counts(halation_tally* tally,
                                      const halation_attribute_count** counts, size_t* size) {
  return guarded([&] {
    const CountList& list = required(tally, "tally").counts();
    required(size, "size");
    required(counts, "counts") = list.data();
    *size = list.size();
  });
}
