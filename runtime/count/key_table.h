// A hash map from attributes to their counts, on the host.
#pragma once

#include <span>

#include "runtime/count/tally.h"

namespace halation::detail {

class KeyTable {
 public:
  void add(std::span<const int64_t> keys);

  [[nodiscard]] size_t size() const { return size_; }
  // Leaves the table empty.
  [[nodiscard]] CountList take_list(bool is_unsigned);

 private:
  [[nodiscard]] size_t home_of(int64_t key) const;
  [[nodiscard]] halation_attribute_count& slot_of(int64_t key, size_t home);
  void make_room(size_t more);

  // Open addressing. A slot is free while its count is 0.
  std::vector<halation_attribute_count> slots_;
  size_t size_ = 0;
  int shift_ = 0;
};

}  // namespace halation::detail
