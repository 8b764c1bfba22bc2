#include "apps/io/csv.h"

#include <algorithm>
#include <cmath>

#include "apps/io/csv_table.h"
#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr size_t longest_row_in_mebibytes = 256;
constexpr const char* how_to_mark_titles = "; if the row is a title, start it with '# '";

// A row above the numbers.
struct Heading {
  size_t first, end;
  std::string place, complaint;  // the second is for where the row turns out to be data
  bool has_number = false, is_title = false, marks_a_failure = true;
};

Heading heading_at(const CsvRows& rows) {
  const size_t first = rows.first_filled_column();
  Heading heading{first, rows.cells().size(), rows.complaint(""), rows.why_no_number(first)};
  for (size_t column = first; column < heading.end; ++column) {
    heading.has_number |= rows.is_number(column);
    heading.is_title |= rows.cell(column).find_first_of(" =:") != std::string_view::npos;
    heading.marks_a_failure &= may_mark_a_failure(rows.cell(column));
  }
  return heading;
}

// Whether the last row of words may be a row of failed readings, under the real header.
bool may_be_data(const Heading& above, const Heading& last, size_t first, size_t end) {
  // In one column, only being more than a name tells a title from a header.
  if (end - first == 1) {
    const bool is_under_a_name = above.end == end && !above.is_title;
    return last.marks_a_failure || (is_under_a_name && (last.end == end || last.has_number));
  }
  if (above.first != first || above.end != end || above.has_number) return false;
  return last.marks_a_failure || last.first != first || last.end < end;
}

[[noreturn]] void refuse_row_labels(const std::string& place) {
  fail(place, "the header leaves the first column without a name, as for row labels; ",
       "remove that column, or name it if it is data");
}

// Passes over the rows that start with words, to the first that does not. Returns the last of them,
// if it is a header.
std::optional<Heading> pass_headings(CsvRows& rows) {
  std::optional<Heading> above, last;
  std::string first_complaint;
  while (rows.next()) {
    if (rows.is_comment()) continue;
    if (is_words(rows.cell(rows.first_filled_column()))) {
      const Heading heading = heading_at(rows);
      if (first_complaint.empty() && heading.has_number) first_complaint = heading.complaint;
      above = last;
      last = heading;
      continue;
    }
    if (!last) return last;
    // Under a header, a first row may start or end with empty cells.
    const size_t first = std::min(rows.first_filled_column(), (above ? *above : *last).first);
    const size_t end = std::max(rows.cells().size(), std::min(rows.width(), last->end));
    if ((last->end == end && last->has_number) || (above && may_be_data(*above, *last, first, end)))
      fail(last->complaint, how_to_mark_titles);
    // pandas and R leave the column of row labels without a name.
    const bool is_named_from_second =
        last->first == rows.first_filled_column() + 1 && last->end == end;
    const bool is_one_short = last->end + 1 == end && end > 2 && rows.starts_with("\"");
    if (is_named_from_second || is_one_short) refuse_row_labels(last->place);
    return last->end == end ? last : std::nullopt;
  }
  fail(first_complaint.empty() ? "it holds no numbers" : first_complaint);
}

// As pandas names the columns of an array.
bool counts_from_zero(const CsvRows& rows) {
  const size_t first = rows.first_filled_column();
  for (size_t column = first; column < rows.cells().size(); ++column) {
    if (rows.cell(column) != std::to_string(column - first)) return false;
  }
  return true;
}

// From the current row on.
CsvTable read_rows(CsvRows& rows, const ReadOptions& options) {
  CsvTable table(options);
  bool is_first = true;
  do {
    if (rows.is_comment()) continue;
    const CsvRows::Gap gap = rows.take_gap();
    if (!std::exchange(is_first, false) && gap.rows > 0) {
      if (!options.empty_rows) {
        fail("line ", gap.first_line,
             ": the row is empty, as a spreadsheet's gap or a row of NaN is; ",
             "add --empty-rows skip or --empty-rows nan");
      }
      if (options.empty_rows == EmptyRows::nan) table.add_empty_rows(gap.rows);
    }
    table.add_row(rows);
  } while (rows.next());
  if (is_first) fail("it holds no numbers");
  return table;
}

// Whether read_csv() would doubt that the first row is data.
template <class T>
bool looks_headed(std::span<const T> values, int64_t columns) {
  if (std::ssize(values) <= columns) return false;
  for (int64_t column = 0; column < columns; ++column) {
    if (static_cast<double>(values[column]) != static_cast<double>(column)) return false;
  }
  const auto is_float = [](T sample) {
    const auto value = static_cast<double>(sample);
    return !std::is_integral_v<T> && (value != std::floor(value) || std::abs(value) >= 1e16);
  };
  const std::span below = values.subspan(columns);
  return columns > 1 ? std::ranges::any_of(below, is_float) : std::ranges::all_of(below, is_float);
}

template <class T>
void append_imaginary(std::string& text, T value) {
  if (!std::signbit(value) || std::isnan(value)) text += '+';
  append_number(text, value);
  text += 'j';
}

}  // namespace

Array read_csv(Input& input, const ReadOptions& options) {
  // Most numbers take about as many bytes as text.
  if (options.reserve) options.reserve(input.known_size());
  CsvRows rows(input, longest_row_in_mebibytes, options);
  std::optional<Heading> header = pass_headings(rows);
  const Heading top = heading_at(rows);
  const bool may_be_header = !header && options.has_header != false && counts_from_zero(rows);
  if (!header && options.has_header == true) {
    header = top;
    if (!rows.next()) fail("it holds only a header");
  }
  CsvTable table = read_rows(rows, options);
  if (may_be_header && top.first > table.first_column()) refuse_row_labels(top.place);
  if (header) table.keep_columns(header->first, header->end);
  if (may_be_header && !options.has_header && table.has_floats_below()) {
    fail(top.place,
         "it counts from 0 above floats, as a header of pandas's does; add --header yes or "
         "--header no");
  }
  return table.take();
}

Array parse_table(std::string text) {
  CsvRows rows(std::move(text));
  if (!rows.next()) fail("it holds no numbers");
  const ReadOptions options{.empty_rows = EmptyRows::skip};
  return read_rows(rows, options).take();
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
      if (index == 0 && step == 1 && looks_headed(values, columns)) row += ".0";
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
