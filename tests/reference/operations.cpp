#include "tests/reference/operations.h"

#include <cmath>
#include <limits>

namespace halation::reference {
namespace {

bool compare(Number value, Number threshold, halation_comparison comparison) {
  switch (comparison) {
    case HALATION_GT: return value > threshold;
    case HALATION_GE: return value >= threshold;
    case HALATION_LT: return value < threshold;
    case HALATION_LE: return value <= threshold;
    case HALATION_EQ: return value == threshold;
    default: return value < threshold || value > threshold;
  }
}

Exact zeros(const Index& shape) {
  return {Tensor::filled(shape, 0), Tensor::filled(shape, 0)};
}

void add_term(Exact& result, size_t position, Number term) {
  result.value.values[position] += term;
  result.magnitude.values[position] += std::abs(term);
}

}  // namespace

Exact addmv(const std::optional<Tensor>& self, const Tensor& mat, const Tensor& vec, Number alpha,
            Number beta) {
  const int64_t columns = mat.shape[1];
  Exact result = zeros({mat.shape[0]});
  for (int64_t row = 0; row < mat.shape[0]; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      add_term(result, row, alpha * mat.values[(row * columns) + column] * vec.values[column]);
    }
    if (self && beta != 0) add_term(result, row, beta * self->values[row % self->values.size()]);
  }
  return result;
}

std::vector<size_t> select(const Numbers& values, const Numbers& thresholds,
                           halation_comparison comparison) {
  std::vector<size_t> selected;
  for (size_t event = 0; event < values.size(); ++event) {
    if (compare(values[event], thresholds[event], comparison)) selected.push_back(event);
  }
  return selected;
}

Counts count(const Numbers& attributes, const Numbers& values, const Numbers& thresholds,
             halation_comparison comparison) {
  Counts counts;
  for (const size_t event : select(values, thresholds, comparison)) ++counts[attributes[event]];
  return counts;
}

Numbers look_up(const Tensor& area, const Numbers& x, const Numbers& y) {
  const auto height = static_cast<Number>(area.shape[0]);
  const auto width = static_cast<Number>(area.shape[1]);
  Numbers thresholds(x.size(), std::numeric_limits<Number>::quiet_NaN());
  for (size_t event = 0; event < x.size(); ++event) {
    if (x[event] >= 0 && x[event] < width && y[event] >= 0 && y[event] < height) {
      thresholds[event] = area.values[static_cast<size_t>((y[event] * width) + x[event])];
    }
  }
  return thresholds;
}

}  // namespace halation::reference
