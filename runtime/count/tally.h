// Counts by attribute in host memory, to which more can be added.
#pragma once

#include <vector>

#include "halation/count.h"
#include "runtime/platform/large_pages.h"

namespace halation::detail::count {

// Ascending, and without zero counts or repeats.
using CountList = std::vector<halation_attribute_count, LargePages<halation_attribute_count>>;

// Maps attributes to u64 in the same order.
struct Rank {
  explicit Rank(bool is_unsigned) : flip(is_unsigned ? 0 : uint64_t{1} << 63) {}

  uint64_t operator()(int64_t attribute) const { return static_cast<uint64_t>(attribute) ^ flip; }
  uint64_t operator()(const halation_attribute_count& entry) const {
    return (*this)(entry.attribute);
  }

  uint64_t flip;
};

class Tally {
 public:
  // Refuses a list whose attributes could not be told from those added before.
  void check(const CountList& list, bool is_unsigned) const;
  void add(CountList list, bool is_unsigned);

  // Valid until the next add().
  CountList& counts();

 private:
  void merge_last_runs();

  // Each is under half as long as the one before, so that an entry is merged only a few times.
  std::vector<CountList> runs_;
  bool has_negative_ = false;
  bool has_past_i64_ = false;
};

}  // namespace halation::detail::count

struct halation_tally : halation::detail::count::Tally {};
