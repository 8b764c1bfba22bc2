#include "apps/io/csv_rows.h"

#include <algorithm>

#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t block_bytes = 1 << 20;
constexpr size_t sample_bytes = 1 << 16;

}  // namespace

CsvRows::CsvRows(std::string text) : block_(std::move(text)) {
  start(false);
}

CsvRows::CsvRows(Input& input, size_t longest_row, const ReadOptions& options)
    : input_(&input), longest_row_(longest_row << 20), block_(input.read_text(block_bytes)) {
  start(options.decimal_comma);
}

void CsvRows::start(bool has_decimal_commas) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  rest_ = block_;
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  delimiter_ = find_delimiter(rest_.substr(0, sample_bytes), has_decimal_commas);
  // Spreadsheets write semicolons just where the comma is the decimal mark.
  commas_are_sure_ = has_decimal_commas || delimiter_ == ';';
  if (!has_decimal_commas) return;
  decimal_mark_ = ',';
  mark_origin_ = "--decimal-comma asks for";
}

// A long row doubles the block, so that it is split only a few times.
bool CsvRows::read_block() {
  if (input_ == nullptr) return false;
  const std::string more = input_->read_text(std::max(block_bytes, rest_.size()));
  if (more.empty()) return false;
  block_ = std::string(rest_) + more;
  rest_ = block_;
  return true;
}

void CsvRows::take_row() {
  line_number_ = lines_taken_ + 1;
  std::optional<size_t> length;
  // A row is whole once the byte after its end is here too, which may be the LF of a CRLF.
  do {
    length = split_row(rest_, delimiter_, row_);
    if (length.value_or(rest_.size()) > longest_row_) {
      fail(complaint("the row is longer than " + std::to_string(longest_row_ >> 20) +
                     " MiB, or a quote is never closed"));
    }
  } while (length.value_or(rest_.size()) + 1 >= rest_.size() && read_block());
  if (!length) fail(complaint("a quote is never closed"));
  line_ = rest_.substr(0, *length);
  lines_taken_ += 1 + std::ranges::count(line_, '\n');
  rest_.remove_prefix(line_.size());
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
}

bool CsvRows::next() {
  while (!rest_.empty() || read_block()) {
    take_row();
    if (!cells().empty()) return true;
    if (width() > 0 && !is_comment() && gap_.rows++ == 0) gap_.first_line = line_number_;
  }
  if (!commas_are_sure_ && !doubtful_comma_.empty()) fail(doubtful_comma_);
  return false;
}

size_t CsvRows::first_filled_column() const {
  return std::ranges::find_if_not(cells(), &std::string_view::empty) - cells().begin();
}

bool CsvRows::is_number(size_t column) const {
  return parse_number<double>(cell(column)) || parse_number<double>(plainly_written(cell(column)));
}

void CsvRows::note_decimal_mark(size_t column) {
  const std::string_view text = cell(column);
  const auto* const mark =
      std::ranges::find_if(text, [](char byte) { return byte == '.' || byte == ','; });
  if (mark == text.end()) return;
  if (decimal_mark_ == 0) {
    decimal_mark_ = *mark;
    mark_origin_ = "line " + std::to_string(line_number_) + " has";
  }
  if (*mark != decimal_mark_) {
    fail(complaint(column, (*mark == ',' ? "has a comma, and " : "has a point, and ") +
                               mark_origin_ + (*mark == ',' ? " a point" : " a comma") +
                               "; keep to one decimal mark, with no thousands separators"));
  }
  if (*mark == '.' || commas_are_sure_) return;
  commas_are_sure_ = !may_group_thousands(text);
  if (!doubtful_comma_.empty()) return;
  doubtful_comma_ = complaint(column,
                              "may have a decimal comma or a thousands separator; add "
                              "--decimal-comma, or remove the separators");
}

double CsvRows::number(size_t column) {
  std::optional<double> value = parse_number<double>(cell(column));
  if (!value) value = parse_number<double>(plainly_written(cell(column)));
  if (!value) fail(why_no_number(column));
  note_decimal_mark(column);
  return *value;
}

std::string CsvRows::complaint(std::string_view why) const {
  return "line " + std::to_string(line_number_) + ": " + std::string(why);
}

std::string CsvRows::complaint(size_t column, std::string_view why) const {
  const std::string place = "column " + std::to_string(column + 1);
  if (cell(column).empty()) return complaint(place + " is empty");
  return complaint(place + ", " + excerpt(cell(column)) + ", " + std::string(why));
}

std::string CsvRows::why_no_number(size_t column) const {
  const std::string_view text = cell(column);
  const bool is_grouped = !is_words(text) && text.find_first_of(",' \xA0\xAF") != none;
  return complaint(column, is_grouped || std::ranges::count(text, '.') > 1
                               ? "is not a number; write no thousands separators"
                               : "is not a number that f64 holds");
}

}  // namespace halation::io
