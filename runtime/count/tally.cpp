#include "runtime/count/tally.h"

#include <algorithm>

#include "runtime/core/error.h"

namespace halation::detail::count {
namespace {

bool has_top_bit(const CountList& list) {
  return !list.empty() && (list.front().attribute < 0 || list.back().attribute < 0);
}

}  // namespace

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
