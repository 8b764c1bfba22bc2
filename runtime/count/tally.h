// Counts by attribute in host memory, to which more can be added.
#pragma once

#include <vector>

#include "halation/count.h"
#include "runtime/platform/large_pages.h"

namespace halation::detail::count {

// Ascending, and without zero counts or repeats.
using CountList = std::vector<halation_attribute_count, LargePages<halation_attribute_count>>;

// Makes any entries such a list. Attributes ascend as u64 where `is_unsigned`, and otherwise as
// i64.
void sort_and_join(CountList& list, bool is_unsigned);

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
