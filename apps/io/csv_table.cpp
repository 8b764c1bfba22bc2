#include "apps/io/csv_table.h"

#include <algorithm>
#include <cmath>

#include "apps/io/number_text.h"

namespace halation::io {
namespace {

constexpr int64_t piece_size = 1 << 19;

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

bool is_written_as_integer(std::string_view cell) {
  return std::ranges::all_of(
      cell, [](char byte) { return (byte >= '0' && byte <= '9') || byte == '-' || byte == '+'; });
}

}  // namespace

void CsvTable::require_within_limit() const {
  options_->require_within_limit(
      byte_count(sizeof(double), {rows_, static_cast<int64_t>(end_ - first_)}));
}

void CsvTable::add_number(double value) {
  if (count_ % piece_size == 0) {
    options_->require_within_limit(count_ * sizeof(double));
    pieces_.emplace_back(HALATION_F64, Shape{piece_size});
  }
  static_cast<double*>(pieces_.back().data)[count_++ % piece_size] = value;
}

void CsvTable::add_cell(CsvRows& rows, size_t column) {
  const std::string_view cell = rows.cell(column);
  if (cell.ends_with('j') || cell.ends_with('i') || cell.ends_with(')')) {
    others_.emplace_back(count_, complex_cell(rows, column, options_->domain));
    has_complex_ = true;
    add_number(0);
    return;
  }
  const double value = cell.empty() ? NAN : rows.number(column);
  if (rows_ > 0 && !cell.empty() && !(has_float_ && has_integer_))
    (is_written_as_integer(cell) ? has_integer_ : has_float_) = true;
  // With an exponent it is a float's digits, which mean the nearest f64.
  if (std::abs(value) >= 0x1p53 && std::abs(value) <= 0x1p64 &&
      cell.find_first_of("eE") == std::string_view::npos) {
    const long double exact = parse_number<long double>(plainly_written(cell)).value_or(value);
    if (exact != value) others_.emplace_back(count_, exact);
  }
  add_number(value);
}

void CsvTable::add_run(Run run) {
  rows_ += run.rows;
  if (!runs_.empty() && runs_.back().first == run.first && runs_.back().end == run.end) {
    runs_.back().rows += run.rows;
  } else {
    runs_.push_back(run);
  }
}

void CsvTable::add_row(CsvRows& rows) {
  const Run run{1, rows.first_filled_column(), rows.cells().size()};
  for (size_t column = run.first; column < run.end; ++column) add_cell(rows, column);
  if (rows.width() < end_ || run.end > narrowest_) {
    const auto [own, other] =
        rows.width() < end_ ? std::pair(rows.width(), end_) : std::pair(run.end, narrowest_);
    fail(rows.complaint("this row's length is "), own, ", and an earlier row's is ", other,
         own + other == 3 ? "; for decimal commas, add --decimal-comma" : "");
  }
  first_ = std::min(first_, run.first);
  end_ = std::max(end_, run.end);
  narrowest_ = std::min(narrowest_, rows.width());
  add_run(run);
}

void CsvTable::add_empty_rows(int64_t count) {
  add_run({count, 0, 0});
}

void CsvTable::keep_columns(size_t first, size_t end) {
  first_ = std::min(first_, first);
  end_ = std::max(end_, std::min(end, narrowest_));
}

bool CsvTable::has_floats_below() const {
  return has_float_ && (end_ - first_ > 1 || !has_integer_);
}

// The places of `others_` are by now those in the table.
Array CsvTable::in_exact_type(const Array& table) const {
  if (others_.empty()) return table;
  if (has_complex_) {
    const Array numbers = table.as(HALATION_C128);
    for (const auto& [index, value] : others_)
      numbers.elements<std::complex<double>>()[index] = std::complex<double>(value);
    return numbers;
  }
  for (const auto& other : others_) table.elements<double>()[other.first] = 0;
  for (const halation_type type : {HALATION_I64, HALATION_U64}) {
    const long double least = type == HALATION_I64 ? -0x1p63L : 0;
    const auto fits = [&](const auto& other) {
      const long double value = other.second.real();
      return value == std::floor(value) && value >= least && value < least + 0x1p64L;
    };
    const std::optional<Array> whole =
        std::ranges::all_of(others_, fits) ? table.exactly_as(type) : std::nullopt;
    if (!whole) continue;
    for (const auto& [index, value] : others_)
      whole->elements<uint64_t>()[index] =
          static_cast<uint64_t>(static_cast<__int128_t>(value.real()));
    return *whole;
  }
  for (const auto& [index, value] : others_)
    table.elements<double>()[index] = static_cast<double>(value.real());
  return table;
}

Array CsvTable::take() {
  require_within_limit();
  const Array table(HALATION_F64, {rows_, static_cast<int64_t>(end_ - first_)}, Format::csv);
  auto other = others_.begin();
  int64_t taken = 0, place = 0;
  for (const Run& run : runs_) {
    for (int64_t row = 0; row < run.rows; ++row) {
      for (size_t column = first_; column < end_; ++column, ++place) {
        double& cell = static_cast<double*>(table.data)[place];
        cell = NAN;
        if (column < run.first || column >= run.end) continue;
        cell = static_cast<double*>(pieces_.front().data)[taken % piece_size];
        if (other != others_.end() && other->first == taken) (other++)->first = place;
        if (++taken % piece_size == 0) pieces_.pop_front();
      }
    }
  }
  return in_exact_type(table);
}

}  // namespace halation::io
