#include "apps/io/events.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "apps/io/csv_rows.h"
#include "apps/io/files.h"
#include "apps/io/npy.h"
#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr size_t csv_batch_events = 1 << 18;
constexpr int most_title_rows = 1000;

template <class T>
Array column_of(const std::vector<T>& values, halation_type type) {
  Array column(type, {std::ssize(values)});
  std::ranges::copy(values, column.elements<T>().begin());
  return column;
}

// Whole numbers of 64 bits: u64 once one is past the largest i64.
class IntegerColumn {
 public:
  void add(CsvRows& rows, size_t column) {
    bits_.push_back(parse(rows, column));
    if (has_negative_ && has_huge_) {
      fail(rows.complaint(column, "cannot share 64 bits with an earlier number of the other sign"));
    }
  }

  [[nodiscard]] Array take() {
    return column_of(std::exchange(bits_, {}), has_huge_ ? HALATION_U64 : HALATION_I64);
  }

 private:
  uint64_t parse(CsvRows& rows, size_t column) {
    const std::string_view cell = rows.cell(column);
    if (const auto whole = parse_number<uint64_t>(cell)) {
      has_huge_ |= *whole >> 63 != 0;
      return *whole;
    }
    auto whole = parse_number<int64_t>(cell);
    if (!whole) {
      // NumPy and pandas write 3.0 and 3e+00. Past 2^53 those may have been rounded.
      const double real = rows.number(column);
      if (real != std::floor(real) || std::abs(real) >= 0x1p53) {
        fail(rows.complaint(column, "is not an exact whole number of up to 64 bits"));
      }
      whole = static_cast<int64_t>(real);
    }
    has_negative_ |= *whole < 0;
    return *whole;
  }

  std::vector<uint64_t> bits_;
  bool has_negative_ = false, has_huge_ = false;
};

class CsvEvents {
 public:
  CsvEvents(Input& input, const ReadOptions& options) : rows_(input, 1, options) {}

  [[nodiscard]] bool at_end() const { return at_end_; }

  std::vector<Array> next() {
    if (width_ == 0) find_first_row();
    while (values_.size() < csv_batch_events && rows_.next()) {
      if (!rows_.is_comment()) read_event();
    }
    at_end_ = values_.size() < csv_batch_events;
    return {integers_[0].take(), integers_[1].take(), integers_[2].take(),
            column_of(std::exchange(values_, {}), HALATION_F64)};
  }

 private:
  // Anything may lie above a header. Above a first event, only what is surely a title may.
  void find_first_row() {
    std::string doubt;
    for (int row = 0; row < most_title_rows && rows_.next();) {
      if (read_header()) return;
      if (rows_.is_comment()) continue;
      ++row;
      if (first_bad_column() == event_column_names.size()) {
        if (!doubt.empty()) fail(doubt);
        width_ = event_column_names.size();
        read_event();
        return;
      }
      if (const std::string why = why_no_title(); !why.empty() && (doubt.empty() || has_a_name())) {
        doubt = why;
      }
    }
    fail(doubt.empty() ? "it holds neither a header nor events" : doubt);
  }

  [[nodiscard]] size_t first_bad_column() const {
    size_t column = 0;
    while (column < event_column_names.size() && rows_.is_number(column)) ++column;
    return column;
  }

  [[nodiscard]] std::vector<size_t> columns_named(std::string_view name) const {
    std::vector<size_t> columns;
    for (size_t column = 0; column < rows_.cells().size(); ++column) {
      if (equal_in_any_case(plainly_written(rows_.cell(column)), name)) columns.push_back(column);
    }
    return columns;
  }

  [[nodiscard]] bool has_a_name() const {
    return std::ranges::any_of(event_column_names,
                               [&](std::string_view name) { return !columns_named(name).empty(); });
  }

  // A row that may be a header with other names, or an event with a mistake.
  [[nodiscard]] std::string why_no_title() const {
    const bool starts_with_words = is_words(rows_.cell(rows_.first_filled_column()));
    if (!has_a_name()) {
      if (starts_with_words && rows_.cells().size() < event_column_names.size()) return "";
      if (!starts_with_words || rows_.is_number(1)) return rows_.why_no_number(first_bad_column());
    }
    const std::string_view missing = *std::ranges::find_if(
        event_column_names, [&](std::string_view name) { return columns_named(name).empty(); });
    return rows_.complaint("the header has no column " + std::string(missing) +
                           "; it needs x, y, attribute and value");
  }

  bool read_header() {
    std::array<std::vector<size_t>, event_column_names.size()> found;
    std::ranges::transform(event_column_names, found.begin(),
                           [&](std::string_view name) { return columns_named(name); });
    const auto missing = std::ranges::count_if(found, &std::vector<size_t>::empty);
    if (rows_.is_comment() && missing == 1) fail(why_no_title());
    if (missing > 0) return false;
    for (size_t index = 0; index < found.size(); ++index) {
      if (found[index].size() > 1) {
        fail(rows_.complaint("the header has more than one column "), event_column_names[index]);
      }
      positions_[index] = found[index][0];
    }
    width_ = rows_.cells().size();
    return true;
  }

  void read_event() {
    if (rows_.cells().size() > width_) {
      fail(rows_.complaint("this row has "), rows_.cells().size(), " columns, not ", width_);
    }
    for (size_t index = 0; index < integers_.size(); ++index) {
      integers_[index].add(rows_, positions_[index]);
    }
    values_.push_back(rows_.number(positions_[3]));
  }

  CsvRows rows_;
  std::array<size_t, 4> positions_{0, 1, 2, 3};
  size_t width_ = 0;  // 0 until the header or the first event
  std::array<IntegerColumn, 3> integers_;
  std::vector<double> values_;
  bool at_end_ = false;
};

}  // namespace

void read_events(const std::string& path, const ReadOptions& options,
                 const std::function<void(const EventColumns&)>& visit) {
  const std::string name = input_name(path);
  Input input = about(name, [&] { return Input(path); });
  const auto read_all = [&](auto batches) {
    do {
      const std::vector<Array> columns = about(name, [&] { return batches.next(); });
      visit({columns[0], columns[1], columns[2], columns[3]});
    } while (!batches.at_end());
  };
  const Format format = about(name, [&] { return format_of(input); });
  if (is_image(format)) fail(name, ": it is an image; give it as --image");
  if (format == Format::npy) {
    read_all(about(name, [&] { return NpyRecords(input, event_column_names, options); }));
  } else {
    read_all(about(name, [&] { return CsvEvents(input, options); }));
  }
}

}  // namespace halation::io
