// Events in files: CSV, or a structured .npy, with the columns x, y, attribute and value.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "apps/io/array.h"

namespace halation::io {

inline constexpr std::array<std::string_view, 4> event_column_names{"x", "y", "attribute", "value"};

// Dense, and in that order. A file that has no x and y has only the last two.
using EventColumns = std::vector<Array>;

// What a file calls the columns, and whether it must have x and y.
struct EventNames {
  std::array<std::string, 4> in_file{"x", "y", "attribute", "value"};
  bool needs_places = true;
};

// Calls `visit` with each batch in turn, and with one at least, so the file may be of any size. A
// column of CSV is i64 until it meets a number that needs u64.
void read_events(const std::string& path, const EventNames& names, const ReadOptions& options,
                 const std::function<void(const EventColumns&)>& visit);

}  // namespace halation::io
