#include "tests/reference/count.h"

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

}  // namespace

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
