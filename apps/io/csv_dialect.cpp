#include "apps/io/csv_dialect.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

// In UTF-8, the bytes from C3 up start letters, but for E2, which starts signs and dashes.
bool starts_letter(unsigned char byte) {
  return std::isalpha(byte) != 0 || (byte >= 0xC3 && byte != 0xE2);
}

// The place after the quote that closes the one at `open`. Two together stand for one.
size_t after_closing_quote(std::string_view text, size_t open) {
  for (size_t quote = text.find('"', open + 1); quote != none; quote = text.find('"', quote + 2)) {
    if (!text.substr(quote + 1).starts_with('"')) return quote + 1;
  }
  return none;
}

bool is_number(std::string_view cell) {
  return parse_complex(plainly_written(cell)).has_value();
}

// Whether the text starts as a spreadsheet's #N/A, #DIV/0! or #NAME? does.
bool starts_with_error(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0_", 1);
  return text.starts_with("#N/A") ||
         (end != none && end > 1 && (text[end] == '!' || text[end] == '?'));
}

// At a '#', after this much of a cell.
bool starts_comment(std::string_view rest, std::string_view before, char delimiter,
                    const CsvRow& row) {
  if (row.is_comment || starts_with_error(rest)) return false;
  if (!before.empty()) return is_number(before);
  return !row.cells.empty() && is_number(row.cells.back()) &&
         (delimiter == ' ' || rest.starts_with("# "));
}

int64_t count_numbers(std::string_view sample, char delimiter) {
  int64_t count = 0;
  CsvRow row;
  while (!sample.empty()) {
    const std::optional<size_t> length = split_row(sample, delimiter, row);
    if (!length) break;
    if (!row.is_comment) count += std::ranges::count_if(row.cells, is_number);
    sample.remove_prefix(std::min(*length + 1, sample.size()));
  }
  return count;
}

}  // namespace

std::optional<size_t> split_row(std::string_view text, char delimiter, CsvRow& row) {
  const char tab = delimiter == '\t' ? ' ' : '\t';
  const char other = delimiter == ' ' ? '\t' : delimiter;
  const auto is_line_end = [&](size_t at) {
    return at == text.size() || text[at] == '\n' || text[at] == '\r';
  };
  size_t at = 0;
  const auto pass_spaces = [&] {
    while (at < text.size() && (text[at] == ' ' || text[at] == tab)) ++at;
  };
  pass_spaces();
  const bool is_blank = is_line_end(at);
  row.cells.clear();
  row.is_comment = !is_blank && text[at] == '#' && !starts_with_error(text.substr(at));
  for (at += row.is_comment ? 1 : 0;; ++at) {
    pass_spaces();
    const size_t start = at;
    // A quote inside a cell, as in 5" disk, opens nothing.
    if (at < text.size() && text[at] == '"' && !row.is_comment) at = after_closing_quote(text, at);
    if (at == none) return std::nullopt;
    bool has_comment = false;
    for (bool may_comment = true; !is_line_end(at) && text[at] != delimiter && text[at] != other;
         ++at) {
      if (text[at] != '#' || !std::exchange(may_comment, false)) continue;
      has_comment = starts_comment(text.substr(at), text.substr(start, at - start), delimiter, row);
      if (has_comment) break;
    }
    std::string_view cell = trimmed(text.substr(start, at - start));
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    row.cells.push_back(cell);
    if (has_comment) at = std::min(text.find_first_of("\r\n", at), text.size());
    if (is_line_end(at)) break;
  }
  row.width = is_blank ? 0 : row.cells.size();
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  // Spaces part only what is there.
  if (delimiter == ' ' && !row.cells.empty()) row.width = row.cells.size();
  return at;
}

char find_delimiter(std::string_view sample, bool has_decimal_commas) {
  char best = has_decimal_commas ? ';' : ',';
  int64_t most = -1;
  for (const char mark : {'\t', ';', ',', ' '}) {
    if (sample.find(mark) == none || (mark == ',' && has_decimal_commas)) continue;
    const int64_t count = count_numbers(sample, mark);
    if (count <= most) continue;
    best = mark;
    most = count;
  }
  return best;
}

std::string plainly_written(std::string_view cell) {
  constexpr std::string_view no_break_space = "\xC2\xA0", minus = "\xE2\x88\x92";
  if (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
  if (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  std::string text(trimmed(cell));
  if (text.starts_with(minus)) text.replace(0, minus.size(), "-");
  const size_t comma = text.find(',');
  if (comma != none && is_digit(text[comma + 1])) text[comma] = '.';
  return text;
}

bool may_group_thousands(std::string_view cell) {
  const std::string text = plainly_written(cell);
  const size_t first = text.find_first_not_of("+-");
  const size_t mark = text.find('.');
  return mark != none && mark > first && mark <= first + 3 && text[first] != '0' &&
         text.size() == mark + 4 && std::ranges::all_of(text.substr(mark + 1), is_digit);
}

bool is_words(std::string_view cell) {
  const std::string text = plainly_written(cell);
  if (std::ranges::none_of(text, starts_letter) || parse_complex(text)) return false;
  // As a spreadsheet's #N/A and #DIV/0! do, these stand where a number should.
  for (const char* missing : {"na", "n/a", "<na>", "null", "none", "missing", "true", "false"}) {
    if (equal_in_any_case(text, missing)) return false;
  }
  if (text.find(' ') != none) return true;
  if (text.starts_with('#')) return !starts_with_error(text);
  const size_t first = text.find_first_not_of("+-.");
  return !is_digit(text[first]);
}

bool may_mark_a_failure(std::string_view cell) {
  for (const char* word :
       {"err", "error", "fail", "failed", "bad", "invalid", "ovf", "over", "overflow", "timeout"}) {
    if (equal_in_any_case(cell, word)) return true;
  }
  return false;
}

bool equal_in_any_case(std::string_view first, std::string_view second) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(first, second, {}, lower, lower);
}

}  // namespace halation::io
