// Sorts attributes on the host, by radix from the top digit that varies.
#pragma once

#include "runtime/count/tally.h"

namespace halation::detail::count {

using Keys = std::vector<int64_t, LargePages<int64_t>>;

// Attributes ascend as u64 where `is_unsigned`, and otherwise as i64.
void sort_entries(CountList& list, bool is_unsigned);

// One pass deals the keys into buckets that fit the cache, and each is then sorted there.
class SortedKeys {
 public:
  SortedKeys(std::vector<Keys> parts, bool is_unsigned, int threads);

  [[nodiscard]] int64_t distinct() const { return firsts_.back(); }
  // Each distinct key and its count, `stride` apart.
  void write(int64_t* attributes, int64_t* counts, int64_t stride) const;
  [[nodiscard]] CountList list() const;

 private:
  int threads_;
  Keys keys_;
  // By bucket, and one more: the keys before it, and the distinct ones.
  std::vector<int64_t> starts_, firsts_;
};

}  // namespace halation::detail::count
