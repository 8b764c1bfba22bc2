// A list of attributes and their counts, as two columns on the kernels' device.
#pragma once

#include <optional>

#include "runtime/core/call.h"
#include "runtime/count/tally.h"

namespace halation::detail::count {

struct ListColumns {
  View attributes, counts;

  [[nodiscard]] int64_t room() const { return counts.shape[0]; }
  // Dense, and of 64 bits, so that a sort can write them itself.
  [[nodiscard]] bool are_plain() const;
  [[nodiscard]] ListColumns part(int64_t begin, int64_t count) const;
};

// A list is made on the host, unless a sort could write all of it to the columns that it was given.
struct Counted {
  CountList list;
  std::optional<int64_t> written;
};

// To the start of `to`.
void copy_columns(const Launcher& launcher, const ListColumns& from, const ListColumns& to);
void write_columns(Call& call, const CountList& list, const ListColumns& to);

}  // namespace halation::detail::count
