// Counts attributes on the host: in a hash map, and by sorting once they are too many for a cache.
#pragma once

#include <span>

#include "runtime/count/key_sort.h"

namespace halation::detail::count {

class KeyTable {
 public:
  // So many tables share the memory for unsorted keys.
  explicit KeyTable(bool is_unsigned, int tables = 1);

  void add(std::span<const int64_t> keys);

  [[nodiscard]] size_t hashed_keys() const { return size_; }
  // The keys that wait for a sort, which the list then leaves out.
  [[nodiscard]] Keys take_unsorted();
  // The last use of the table.
  [[nodiscard]] CountList take_list();

 private:
  [[nodiscard]] size_t home_of(int64_t key) const;
  [[nodiscard]] halation_attribute_count& slot_of(int64_t key, size_t home);
  void make_room(size_t more);
  void hash(std::span<const int64_t> keys);
  void stop_hashing();
  void sort_waiting();

  bool is_unsigned_;
  size_t batch_;  // of keys that are sorted together
  // Open addressing. A slot is free while its count is 0.
  CountList slots_;
  size_t size_ = 0, hashed_ = 0;  // distinct keys, and all
  int shift_ = 0;
  bool is_hashing_ = true;
  Keys unsorted_;
  Tally sorted_;
};

}  // namespace halation::detail::count
