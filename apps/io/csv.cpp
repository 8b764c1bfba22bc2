#include "apps/io/csv.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "apps/io/csv_rows.h"
#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr size_t longest_row_in_mebibytes = 256;
constexpr const char* how_to_mark_titles = "; if the row is a title, start it with '# '";

// A list that grows without moving, and gives its memory back as it is emptied into an array.
class Numbers {
 public:
  explicit Numbers(const ReadOptions& options) : options_(&options) {}

  [[nodiscard]] int64_t size() const { return size_; }

  void add(double value) {
    if (size_ % piece_size == 0) {
      options_->require_within_limit(size_ * sizeof(double));
      pieces_.emplace_back(HALATION_F64, Shape{piece_size});
    }
    static_cast<double*>(pieces_.back().data)[size_++ % piece_size] = value;
  }

  Array take(int64_t columns) {
    options_->require_within_limit(size_ * sizeof(double));
    Array table(HALATION_F64, {size_ / columns, columns}, Format::csv);
    for (int64_t first = 0; first < size_; first += piece_size, pieces_.pop_front()) {
      std::copy_n(static_cast<double*>(pieces_.front().data), std::min(piece_size, size_ - first),
                  &table.elements<double>()[first]);
    }
    return table;
  }

 private:
  static constexpr int64_t piece_size = 1 << 19;

  const ReadOptions* options_;
  std::deque<Array> pieces_;
  int64_t size_ = 0;
};

// The last row above the numbers, which may show that they are not what they seem.
struct Heading {
  size_t first, end;
  std::string if_it_is_data;  // a complaint, where it has numbers after its first words
  std::string place;
};

// Passes over the rows that start with words, to the first that does not.
void pass_headings(CsvRows& rows) {
  std::optional<Heading> last;
  std::string first_complaint;
  while (rows.next()) {
    if (rows.is_comment()) continue;
    const size_t first = rows.first_filled_column();
    const size_t end = rows.cells().size();
    if (is_words(rows.cell(first))) {
      bool has_number = false;
      for (size_t column = first; column < end; ++column) has_number |= rows.is_number(column);
      const std::string complaint = has_number ? rows.why_no_number(first) : "";
      if (first_complaint.empty()) first_complaint = complaint;
      last = {first, end, complaint, rows.complaint("")};
      continue;
    }
    if (!last) return;
    if (last->end == end && !last->if_it_is_data.empty()) {
      fail(last->if_it_is_data, how_to_mark_titles);
    }
    // pandas and R leave the column of row labels without a name.
    const bool is_named_from_second = last->first == first + 1 && last->end == end;
    const bool is_one_short = last->end + 1 == end && end > 2 && rows.starts_with_quote();
    if (is_named_from_second || is_one_short) {
      fail(last->place, "the header leaves the first column without a name, as for row labels; ",
           "remove that column, or name it if it is data");
    }
    return;
  }
  fail(first_complaint.empty() ? "it holds no numbers" : first_complaint);
}

// A cell that is no real number. Brackets alone, as accountants write negatives, do not make one.
std::complex<double> complex_cell(const CsvRows& rows, size_t column, Domain domain) {
  const std::string_view cell = rows.cell(column);
  const bool has_unit = cell.find_first_of("ij") != std::string_view::npos;
  const auto value = has_unit ? parse_complex(cell) : std::nullopt;
  if (!value) fail(rows.why_no_number(column));
  if (domain == Domain::real) {
    fail(rows.complaint(column, "is complex, which only halation-addmv and halation-gemm take"));
  }
  return *value;
}

// From the current row on. Columns that are empty throughout may lie to either side.
Array read_table(CsvRows& rows, const ReadOptions& options) {
  const size_t first = rows.first_filled_column();
  const size_t end = rows.cells().size();
  const std::string no_first = rows.why_no_number(0);
  Numbers numbers(options);
  std::vector<std::pair<int64_t, std::complex<double>>> complex_cells;
  do {
    if (rows.is_comment()) continue;
    if (rows.first_filled_column() < first) fail(no_first, "; if that row is a header, remove it");
    for (size_t column = first; column < rows.cells().size(); ++column) {
      const bool may_be_complex = rows.cell(column).ends_with('j') ||
                                  rows.cell(column).ends_with('i') ||
                                  rows.cell(column).ends_with(')');
      if (may_be_complex) {
        complex_cells.emplace_back(numbers.size(), complex_cell(rows, column, options.domain));
      }
      numbers.add(may_be_complex ? 0 : rows.number(column));
    }
    if (rows.cells().size() != end) {
      fail(rows.complaint("this row's length is "), rows.cells().size(),
           ", and the first row's is ", end,
           rows.cells().size() + end == 3 ? "; for decimal commas, add --decimal-comma" : "");
    }
  } while (rows.next());
  Array table = numbers.take(static_cast<int64_t>(end - first));
  if (complex_cells.empty()) return table;
  table = table.as(HALATION_C128);
  for (const auto& [index, value] : complex_cells) {
    table.elements<std::complex<double>>()[index] = value;
  }
  return table;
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
  pass_headings(rows);
  return read_table(rows, options);
}

Array parse_table(std::string text) {
  CsvRows rows(std::move(text));
  if (!rows.next() || rows.is_comment()) fail("it holds no numbers");
  return read_table(rows, {});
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
