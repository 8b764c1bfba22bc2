#include "apps/io/csv.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/io/error.h"

namespace halation::io {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t block_bytes = 1 << 20;

// The first of one or two `marks` that no quotes enclose, or the text's size.
size_t find_unquoted(std::string_view text, std::string_view marks) {
  bool quoted = false;
  const auto* const found = std::ranges::find_if(text, [&](char byte) {
    quoted = quoted != (byte == '"');
    return !quoted && (byte == marks.front() || byte == marks.back());
  });
  return found - text.begin();
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

// The last row is looked at because the first may be a title.
char find_delimiter(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const std::string_view last = trimmed(text.substr(text.find_last_of("\r\n") + 1));
  for (const char mark : {'\t', ';', ',', ' '}) {
    if (find_unquoted(last, {&mark, 1}) < last.size()) return mark;
  }
  return ',';
}

template <class T>
void append_number(std::string& text, T value) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  if constexpr (std::is_same_v<T, _Float16>) {
    append_number(text, static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) value = std::abs(value);
    // The shortest form of 100000 is 1e+05.
    const bool plain = std::abs(value) >= 1 && std::abs(value) < 1e16;
    text.append(first, plain ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                             : std::to_chars(first, last, value).ptr);
  } else {
    text.append(first, std::to_chars(first, last, value).ptr);
  }
}

template <class T>
void append_imaginary(std::string& text, T value) {
  if (!std::signbit(value) || std::isnan(value)) text += '+';
  append_number(text, value);
  text += 'j';
}

// A cell that is no real number. Brackets alone, as accountants write negatives, do not make one.
std::complex<double> complex_cell(const CsvRows& rows, size_t column, Domain domain) {
  const std::string_view cell = rows.cells()[column];
  const auto value = cell.find_first_of("ij") == none ? std::nullopt : parse_complex(cell);
  if (!value) return rows.number(column);  // which refuses it, with the cause
  if (domain == Domain::real) {
    rows.refuse_cell(column, "is complex, which only halation-addmv and halation-gemm take");
  }
  return *value;
}

}  // namespace

std::optional<std::complex<double>> parse_complex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j') && !text.ends_with('i')) return parse_number<double>(text);
  text.remove_suffix(1);
  // The last sign that is not an exponent's starts the imaginary part.
  size_t sign = text.find_last_of("+-");
  if (sign != none && sign > 0 && std::tolower(text[sign - 1]) == 'e') {
    sign = text.find_last_of("+-", sign - 1);
  }
  if (sign == none) sign = 0;
  const std::optional<double> real = sign == 0 ? 0.0 : parse_number<double>(text.substr(0, sign));
  std::string factor(text.substr(sign));
  // Spreadsheets leave out a factor of 1. Without a real part, that would be a column's name.
  if (sign > 0 && factor.size() == 1) factor += '1';
  const std::optional<double> imaginary = parse_number<double>(factor);
  if (!real || !imaginary) return std::nullopt;
  return std::complex(*real, *imaginary);
}

CsvRows::CsvRows(std::string_view text)
    : rest_(without_byte_order_mark(text)), delimiter_(find_delimiter(text)) {}

CsvRows::CsvRows(Input& input)
    : input_(&input), block_(input.read_text(block_bytes)), rest_(without_byte_order_mark(block_)) {
  const bool is_whole = block_.size() < block_bytes;
  delimiter_ = find_delimiter(is_whole ? rest_ : rest_.substr(0, rest_.find_last_of("\r\n")));
}

bool CsvRows::read_block() {
  const std::string more = input_ != nullptr ? input_->read_text(block_bytes) : "";
  if (more.empty()) return false;
  block_ = std::string(rest_) + more;
  rest_ = block_;
  return true;
}

void CsvRows::take_line() {
  // A line is whole once the byte after its end is here too, which may be the LF of a CRLF.
  size_t length = find_unquoted(rest_, "\r\n");
  while (length + 1 >= rest_.size() && length <= block_bytes && read_block()) {
    length = find_unquoted(rest_, "\r\n");
  }
  line_ = rest_.substr(0, length);
  line_number_ = lines_taken_ + 1;
  lines_taken_ += 1 + std::ranges::count(line_, '\n');
  if (input_ != nullptr && length > block_bytes) {
    refuse("the row is longer than 1 MiB, or a quote is never closed");
  }
  if (std::ranges::count(line_, '"') % 2 != 0) refuse("a quote is never closed");
  rest_.remove_prefix(line_.size());
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
}

void CsvRows::split_line() {
  cells_.clear();
  std::string_view rest = is_comment() ? line_.substr(2) : line_;
  while (!rest.empty()) {
    if (delimiter_ == ' ') rest = trimmed(rest);
    const size_t end = find_unquoted(rest, {&delimiter_, 1});
    std::string_view cell = trimmed(rest.substr(0, end));
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    cells_.push_back(cell);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

bool CsvRows::next() {
  while (!rest_.empty() || read_block()) {
    take_line();
    split_line();
    if (!cells_.empty()) return true;
  }
  return false;
}

bool CsvRows::has_number() const {
  return std::ranges::any_of(
      cells_, [](std::string_view cell) { return parse_number<double>(cell).has_value(); });
}

double CsvRows::number(size_t column) const {
  const std::string_view cell = column < cells_.size() ? cells_[column] : "";
  if (const auto value = parse_number<double>(cell)) return *value;
  if (cell.find(',') != none) {
    refuse_cell(column, "is not a number; write a decimal point, and no thousands separators");
  }
  refuse_cell(column, "is not a number that f64 holds");
}

void CsvRows::refuse(std::string_view why) const {
  fail("line ", line_number_, ": ", why);
}

void CsvRows::refuse_cell(size_t column, std::string_view why) const {
  const std::string place = "column " + std::to_string(column + 1);
  if (column >= cells_.size() || cells_[column].empty()) refuse(place + " is empty");
  refuse(place + ", " + excerpt(cells_[column]) + ", " + std::string(why));
}

Array read_csv(std::string_view text, Domain domain) {
  std::vector<double> values;
  std::vector<std::pair<size_t, std::complex<double>>> complex_cells;
  int64_t columns = 0;
  for (CsvRows rows(text); rows.next();) {
    if (rows.is_comment()) continue;
    const int64_t count = std::ssize(rows.cells());
    const std::string_view first = rows.cells()[0];
    if (columns == 0 && !rows.has_number() && first.find(',') == none && !parse_complex(first)) {
      rows.refuse_cell(0, "is not a number; start a title or header with '# '");
    }
    for (int64_t column = 0; column < count; ++column) {
      const std::string_view cell = rows.cells()[column];
      if (const auto real = parse_number<double>(cell)) {
        values.push_back(*real);
        continue;
      }
      complex_cells.emplace_back(values.size(), complex_cell(rows, column, domain));
      values.push_back(0);
    }
    if (columns == 0) columns = count;
    if (count != columns) {
      rows.refuse("this row's length is " + std::to_string(count) + ", and the first row's is " +
                  std::to_string(columns));
    }
  }
  if (columns == 0) fail("it holds no numbers");
  Array table(HALATION_F64, {std::ssize(values) / columns, columns}, Format::csv);
  std::ranges::copy(values, table.elements<double>().begin());
  if (complex_cells.empty()) return table;
  table = table.as(HALATION_C128);
  for (const auto& [index, value] : complex_cells) {
    table.elements<std::complex<double>>()[index] = value;
  }
  return table;
}

void append_element(std::string& text, const Array& array, int64_t index) {
  with_type(array.element_type(),
            [&]<class T>(T) { append_number(text, static_cast<const T*>(array.data)[index]); });
}

void write_csv(const Array& array, const Output& output) {
  const int64_t columns = array.rank == 2 ? array.shape[1] : 1;
  std::string row;
  const Array parts = array.parts();
  const int step = is_complex(array.type) ? 2 : 1;
  with_type(parts.element_type(), [&]<class T>(T) {
    const std::span<const T> values = parts.elements<T>();
    for (int64_t index = 0; index * step < std::ssize(values);) {
      append_number(row, values[index * step]);
      if constexpr (std::is_floating_point_v<T>) {
        if (step == 2) append_imaginary(row, values[(index * step) + 1]);
      }
      row += ++index % columns == 0 ? '\n' : ',';
      if (row.back() == ',') continue;
      output.print(row);
      row.clear();
    }
  });
}

}  // namespace halation::io
