// Tables of numbers as text.
#pragma once

#include <charconv>
#include <complex>
#include <optional>
#include <string_view>
#include <vector>

#include "apps/io/array.h"
#include "apps/io/stream.h"

namespace halation::io {

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// The whole text as one number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// A real number, or a complex one as Python, NumPy or a spreadsheet writes it: 2j, (1-2j), 1+2i.
std::optional<std::complex<double>> parse_complex(std::string_view text);

// Splits text into rows of cells, without their quotes, spaces and empty cells at the end.
class CsvRows {
 public:
  // Cells are parted by the first of tab, semicolon, comma and space that the last row has.
  explicit CsvRows(std::string_view text);
  // Holds a block of the file at a time, so the last row is the first block's, and a row's length
  // is limited.
  explicit CsvRows(Input& input);

  // Moves to the next row that is not empty, and says whether there was one.
  bool next();

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  // NumPy's savetxt puts this before a header. Without the space it may be a spreadsheet's #N/A.
  [[nodiscard]] bool is_comment() const { return line_.starts_with("# "); }

  [[nodiscard]] bool has_number() const;
  [[nodiscard]] double number(size_t column) const;
  // These name the line, and the second the column and its text too.
  [[noreturn]] void refuse(std::string_view why) const;
  [[noreturn]] void refuse_cell(size_t column, std::string_view why) const;

 private:
  bool read_block();
  void take_line();
  void split_line();

  Input* input_ = nullptr;
  std::string block_;
  std::string_view rest_, line_;
  char delimiter_ = ',';
  int64_t line_number_ = 0, lines_taken_ = 0;
  std::vector<std::string_view> cells_;
};

// [rows, columns] of f64, or of c128 where a cell is written as complex.
Array read_csv(std::string_view text, Domain domain);

// One element of a dense real array. Floats have the fewest digits that read back the same.
void append_element(std::string& text, const Array& array, int64_t index);

// A vector is written as a column.
void write_csv(const Array& array, const Output& output);

}  // namespace halation::io
