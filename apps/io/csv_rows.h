// Reads CSV a row at a time, holding only a block of the file.
#pragma once

#include <utility>

#include "apps/io/csv_dialect.h"
#include "apps/io/options.h"
#include "apps/io/stream.h"

namespace halation::io {

class CsvRows {
 public:
  explicit CsvRows(std::string text);
  // `longest_row` is in MiB.
  CsvRows(Input& input, size_t longest_row, const ReadOptions& options);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;

  // Moves to the next row that is not empty, and says whether there was one. At the end it refuses
  // a file whose commas may part thousands.
  bool next();

  // The rows of only separators, or of "", that next() has passed since this was last asked.
  struct Gap {
    int64_t rows = 0, first_line = 0;
  };
  Gap take_gap() { return std::exchange(gap_, {}); }

  [[nodiscard]] const std::vector<std::string_view>& cells() const { return row_.cells; }
  // With the empty cells at its end.
  [[nodiscard]] size_t width() const { return row_.width; }
  // Empty past the row's end.
  [[nodiscard]] std::string_view cell(size_t column) const {
    return column < cells().size() ? cells()[column] : "";
  }
  [[nodiscard]] size_t first_filled_column() const;
  [[nodiscard]] bool is_comment() const { return row_.is_comment; }
  [[nodiscard]] bool starts_with(std::string_view text) const { return line_.starts_with(text); }
  [[nodiscard]] bool is_number(size_t column) const;

  // With a decimal point or a decimal comma, as long as the file keeps to one.
  double number(size_t column);

  // These name the line, and the second the column and its text too.
  [[nodiscard]] std::string complaint(std::string_view why) const;
  [[nodiscard]] std::string complaint(size_t column, std::string_view why) const;
  [[nodiscard]] std::string why_no_number(size_t column) const;

 private:
  void start(bool has_decimal_commas);
  bool read_block();
  void take_row();
  void note_decimal_mark(size_t column);

  Input* input_ = nullptr;
  size_t longest_row_ = SIZE_MAX;
  std::string block_;
  std::string_view rest_, line_;
  char delimiter_ = ',';
  int64_t line_number_ = 0, lines_taken_ = 0;
  CsvRow row_;
  Gap gap_;

  char decimal_mark_ = 0;    // the first that was met
  std::string mark_origin_;  // where that was
  bool commas_are_sure_ = false;
  std::string doubtful_comma_;  // a complaint, kept until some comma cannot part thousands
};

}  // namespace halation::io
