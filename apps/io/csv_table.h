// Gathers the rows of a CSV file into an array.
#pragma once

#include <complex>
#include <deque>

#include "apps/io/array.h"
#include "apps/io/csv_rows.h"

namespace halation::io {

// An empty cell is NaN, and columns that are empty throughout may lie to either side.
class CsvTable {
 public:
  explicit CsvTable(const ReadOptions& options) : options_(&options) {}

  void add_row(CsvRows& rows);
  void add_empty_rows(int64_t count);
  // Those that a header names stay, even where they are empty.
  void keep_columns(size_t first, size_t end);

  [[nodiscard]] size_t first_column() const { return first_; }

  // Whether the cells after the first row are written as a float's would be. In a single column
  // that must be all of them, since 0, 0.5, 1 is no less common.
  [[nodiscard]] bool has_floats_below() const;

  // Of f64; or c128 where a cell is complex; or i64 or u64 where only that holds every cell.
  Array take();

 private:
  // Rows whose filled cells lie in the same columns.
  struct Run {
    int64_t rows;
    size_t first, end;
  };

  void add_cell(CsvRows& rows, size_t column);
  void add_number(double value);
  void add_run(Run run);
  void require_within_limit() const;
  [[nodiscard]] Array in_exact_type(const Array& table) const;

  const ReadOptions* options_;
  // The numbers grow without moving, and give their memory back as the array is filled.
  std::deque<Array> pieces_;
  int64_t count_ = 0, rows_ = 0;
  std::deque<Run> runs_;
  size_t first_ = SIZE_MAX, end_ = 0, narrowest_ = SIZE_MAX;
  // The cells that f64 does not hold, by their place among the numbers.
  std::deque<std::pair<int64_t, std::complex<long double>>> others_;
  bool has_complex_ = false, has_float_ = false, has_integer_ = false;
};

}  // namespace halation::io
