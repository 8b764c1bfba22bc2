// How a line of CSV parts into cells, and how people write numbers and titles in them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halation::io {

// NumPy's savetxt puts this before a header. Without the space it may be a spreadsheet's #N/A.
inline constexpr std::string_view comment_mark = "# ";

// Splits off the first row of `text`, without its cells' quotes and spaces, or the empty cells at
// its end. Returns its length before the line's end, or nothing where a quote is not closed.
std::optional<size_t> split_row(std::string_view text, char delimiter,
                                std::vector<std::string_view>& cells);

// The one of tab, semicolon, comma and space that finds the most numbers.
char find_delimiter(std::string_view sample, bool has_decimal_commas);

// A cell with a point for its one comma, and without typographers' minus signs and spaces.
std::string plainly_written(std::string_view cell);

// Such as 1,234, whose comma may part the thousands.
bool may_group_thousands(std::string_view cell);

// Whether it is a title or a name, as opposed to a number, a mistyped one or a missing one.
bool is_words(std::string_view cell);

bool equal_in_any_case(std::string_view cell, std::string_view lower_case);

}  // namespace halation::io
