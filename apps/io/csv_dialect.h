// How a line of CSV parts into cells, and how people write numbers and titles in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halation::io {

struct CsvRow {
  // Without their quotes and spaces, or the empty ones at the end.
  std::vector<std::string_view> cells;
  size_t width = 0;         // with those, and 0 for a blank line
  bool is_comment = false;  // which has cells too, since NumPy writes a header as one
};

// Splits off the first row of `text`. Returns its length before the line's end, or nothing where a
// quote is not closed. A '#' starts a comment at the start of a line and after a number.
std::optional<size_t> split_row(std::string_view text, char delimiter, CsvRow& row);

// The one of tab, semicolon, comma and space that finds the most numbers.
char find_delimiter(std::string_view sample, bool has_decimal_commas);

// A cell with a point for its one comma, and without typographers' minus signs and spaces.
std::string plainly_written(std::string_view cell);

// Such as 1,234, whose comma may part the thousands.
bool may_group_thousands(std::string_view cell);

// Whether it is a title or a name, as opposed to a number, a mistyped one or a missing one.
bool is_words(std::string_view cell);

// Whether it is a word that an instrument might write for a failed reading, such as ERR.
bool may_mark_a_failure(std::string_view cell);

bool equal_in_any_case(std::string_view first, std::string_view second);

}  // namespace halation::io
