// Counts attributes on the host: in a hash map, and by sorting once they are too many for a cache.
#pragma once

#include <span>

#include "runtime/count/tally.h"

namespace halation::detail::count {

class KeyTable {
 public:
  explicit KeyTable(bool is_unsigned) : is_unsigned_(is_unsigned) {}

  void add(std::span<const int64_t> keys);

  [[nodiscard]] size_t hashed_keys() const { return size_; }
  // The last use of the table.
  [[nodiscard]] CountList take_list();

 private:
  [[nodiscard]] size_t home_of(int64_t key) const;
  [[nodiscard]] halation_attribute_count& slot_of(int64_t key, size_t home);
  void make_room(size_t more);
  void hash(std::span<const int64_t> keys);
  void add_to_sorted(CountList entries);

  bool is_unsigned_;
  // Open addressing. A slot is free while its count is 0.
  CountList slots_;
  size_t size_ = 0;
  int shift_ = 0;
  CountList unsorted_;
  Tally sorted_;
};

}  // namespace halation::detail::count
