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
constexpr int max_title_rows = 1000;
constexpr size_t attribute = 2;  // the first column after x and y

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
  CsvEvents(Input& input, const EventNames& names, const ReadOptions& options)
      : rows_(input, 1, options),
        names_(names.in_file),
        first_needed_(names.needs_places ? 0 : attribute) {}

  [[nodiscard]] bool at_end() const { return at_end_; }

  EventColumns next() {
    if (width_ == 0) find_first_row();
    while (values_.size() < csv_batch_events && rows_.next()) {
      if (!rows_.is_comment() || starts_with_text()) read_event();
    }
    at_end_ = values_.size() < csv_batch_events;
    EventColumns columns;
    for (size_t index = first_read_; index < integers_.size(); ++index)
      columns.push_back(integers_[index].take());
    columns.push_back(column_of(std::exchange(values_, {}), HALATION_F64));
    return columns;
  }

 private:
  // Such as a colour, #ff0000, in a first column that is not read.
  [[nodiscard]] bool starts_with_text() const {
    return !rows_.starts_with("# ") && rows_.width() == width_ &&
           std::ranges::count(std::span(positions_).subspan(first_read_), 0) == 0;
  }

  // Anything may lie above a header. Above a first event, only what is surely a title may.
  void find_first_row() {
    std::string doubt;
    for (int row = 0; row < max_title_rows && rows_.next();) {
      if (read_header()) return;
      if (rows_.is_comment()) continue;
      ++row;
      if (first_bad_column() == event_column_names.size()) {
        if (!doubt.empty()) fail(doubt);
        if (names_ != EventNames().in_file) fail("--columns: the file has no header");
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
    return std::ranges::any_of(names_,
                               [&](std::string_view name) { return !columns_named(name).empty(); });
  }

  [[nodiscard]] std::vector<std::string> missing_names() const {
    std::vector<std::string> missing;
    for (size_t index = 0; index < names_.size(); ++index) {
      const bool is_needed = index >= first_needed_ || names_[index] != event_column_names[index];
      if (is_needed && columns_named(names_[index]).empty()) missing.push_back(names_[index]);
    }
    return missing;
  }

  // A row that may be a header with other names, or an event with a mistake.
  [[nodiscard]] std::string why_no_title() const {
    const bool starts_with_words = is_words(rows_.cell(rows_.first_filled_column()));
    if (!has_a_name()) {
      if (starts_with_words && rows_.cells().size() < names_.size() - first_needed_) return "";
      if (!starts_with_words || rows_.is_number(1)) return rows_.why_no_number(first_bad_column());
    }
    return rows_.complaint("the header has no column " + printable(missing_names().front()) +
                           "; it needs " + (first_needed_ == 0 ? "x, y, " : "") +
                           "attribute and value, or --columns to name others");
  }

  bool read_header() {
    const size_t missing = missing_names().size();
    if (rows_.is_comment() && missing == 1 &&
        rows_.cells().size() >= names_.size() - first_needed_ &&
        (first_needed_ == 0 || !columns_named(names_[0]).empty()))
      fail(why_no_title());
    if (missing > 0) return false;
    first_read_ =
        columns_named(names_[0]).empty() || columns_named(names_[1]).empty() ? attribute : 0;
    for (size_t index = first_read_; index < names_.size(); ++index) {
      const std::vector<size_t> found = columns_named(names_[index]);
      if (found.size() > 1)
        fail(rows_.complaint("the header has more than one column "), printable(names_[index]));
      positions_[index] = found[0];
    }
    width_ = rows_.cells().size();
    return true;
  }

  void read_event() {
    if (rows_.cells().size() > width_) {
      fail(rows_.complaint("this row has "), rows_.cells().size(), " columns, not ", width_);
    }
    for (size_t index = first_read_; index < integers_.size(); ++index) {
      integers_[index].add(rows_, positions_[index]);
    }
    const size_t value = positions_.back();
    values_.push_back(value < rows_.width() && rows_.cell(value).empty() ? NAN
                                                                         : rows_.number(value));
  }

  CsvRows rows_;
  std::array<std::string, 4> names_;
  size_t first_needed_, first_read_ = 0;
  std::array<size_t, 4> positions_{0, 1, 2, 3};
  size_t width_ = 0;  // 0 until the header or the first event
  std::array<IntegerColumn, 3> integers_;
  std::vector<double> values_;
  bool at_end_ = false;
};

NpyRecords npy_events(Input& input, const EventNames& names, const ReadOptions& options) {
  NpyRecords records(input, options);
  const auto is_wanted = [&](size_t index) {
    return names.in_file[index] != event_column_names[index];
  };
  const bool has_places =
      names.needs_places || is_wanted(0) || is_wanted(1) || (records.has("x") && records.has("y"));
  for (const std::string& name : std::span(names.in_file).subspan(has_places ? 0 : attribute))
    records.want(name);
  return records;
}

}  // namespace

void read_events(const std::string& path, const EventNames& names, const ReadOptions& options,
                 const std::function<void(const EventColumns&)>& visit) {
  const std::string name = input_name(path);
  Input input = about(name, [&] { return Input(path); });
  const auto read_all = [&](auto batches) {
    do {
      visit(about(name, [&] { return batches.next(); }));
    } while (!batches.at_end());
  };
  const Format format = about(name, [&] { return format_of(input); });
  if (is_image(format)) fail(name, ": it is an image; give it as --image");
  if (format == Format::npy) {
    read_all(about(name, [&] { return npy_events(input, names, options); }));
  } else {
    read_all(about(name, [&] { return CsvEvents(input, names, options); }));
  }
}

}  // namespace halation::io
