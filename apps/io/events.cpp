#include "apps/io/events.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "apps/io/csv.h"
#include "apps/io/error.h"
#include "apps/io/npy.h"

namespace halation::io {
namespace {

constexpr size_t csv_batch_events = 1 << 18;

template <class T>
Array column_of(const std::vector<T>& values, halation_type type) {
  Array column(type, {std::ssize(values)});
  std::ranges::copy(values, column.elements<T>().begin());
  return column;
}

// Whole numbers of 64 bits: u64 once one is past the largest i64.
class IntegerColumn {
 public:
  void add(const CsvRows& rows, size_t column) {
    bits_.push_back(parse(rows, column));
    if (has_negative_ && has_huge_) {
      rows.refuse_cell(column, "cannot share 64 bits with an earlier number of the other sign");
    }
  }

  [[nodiscard]] Array take() {
    return column_of(std::exchange(bits_, {}), has_huge_ ? HALATION_U64 : HALATION_I64);
  }

 private:
  uint64_t parse(const CsvRows& rows, size_t column) {
    const std::string_view cell = column < rows.cells().size() ? rows.cells()[column] : "";
    if (const auto whole = parse_number<uint64_t>(cell)) {
      has_huge_ |= *whole >> 63 != 0;
      return *whole;
    }
    auto whole = parse_number<int64_t>(cell);
    if (!whole) {
      // NumPy and pandas write 3.0 and 3e+00. Past 2^53 those may have been rounded.
      const double real = rows.number(column);
      if (real != std::floor(real) || std::abs(real) >= 0x1p53) {
        rows.refuse_cell(column, "is not an exact whole number of up to 64 bits");
      }
      whole = static_cast<int64_t>(real);
    }
    has_negative_ |= *whole < 0;
    return *whole;
  }

  std::vector<uint64_t> bits_;
  bool has_negative_ = false, has_huge_ = false;
};

auto is_named(std::string_view name) {
  return [name](std::string_view cell) {
    return std::ranges::equal(cell, name, {},
                              [](unsigned char letter) { return std::tolower(letter); });
  };
}

class CsvEvents {
 public:
  explicit CsvEvents(Input& input) : rows_(input) {}

  [[nodiscard]] bool at_end() const { return at_end_; }

  std::vector<Array> next() {
    while (values_.size() < csv_batch_events && rows_.next()) {
      if (width_ == 0 && is_header()) {
        read_header();
      } else if (!rows_.is_comment()) {
        read_event();
      }
    }
    if (width_ == 0) fail("it holds neither a header nor events");
    at_end_ = values_.size() < csv_batch_events;
    return {integers_[0].take(), integers_[1].take(), integers_[2].take(),
            column_of(std::exchange(values_, {}), HALATION_F64)};
  }

 private:
  [[nodiscard]] bool is_header() const {
    const auto is_present = [&](std::string_view name) {
      return std::ranges::any_of(rows_.cells(), is_named(name));
    };
    return rows_.is_comment() ? std::ranges::count_if(event_column_names, is_present) > 2
                              : !rows_.has_number();
  }

  void read_header() {
    const auto& cells = rows_.cells();
    for (size_t index = 0; const std::string_view name : event_column_names) {
      const auto count = std::ranges::count_if(cells, is_named(name));
      if (count != 1) {
        rows_.refuse(std::string("the header has ") + (count == 0 ? "no" : "more than one") +
                     " column " + std::string(name) +
                     "; it needs x, y, attribute and value, and a title above it starts with '# '");
      }
      positions_[index++] = std::ranges::find_if(cells, is_named(name)) - cells.begin();
    }
    width_ = cells.size();
  }

  void read_event() {
    if (width_ == 0) width_ = event_column_names.size();
    if (rows_.cells().size() > width_) {
      rows_.refuse("this row has " + std::to_string(rows_.cells().size()) + " columns, not " +
                   std::to_string(width_));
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

void read_events(const std::string& path, const std::function<void(const EventColumns&)>& visit) {
  Input input = about(path, [&] { return Input(path); });
  const auto read_all = [&](auto batches) {
    do {
      const std::vector<Array> columns = about(path, [&] { return batches.next(); });
      visit({columns[0], columns[1], columns[2], columns[3]});
    } while (!batches.at_end());
  };
  if (input.starts_with(npy_magic)) {
    read_all(about(path, [&] { return NpyRecords(input, event_column_names); }));
  } else {
    read_all(about(path, [&] { return CsvEvents(input); }));
  }
}

}  // namespace halation::io
