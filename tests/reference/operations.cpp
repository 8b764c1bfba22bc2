#include "tests/reference/operations.h"

#include <cmath>
#include <limits>
#include <utility>

namespace halation::reference {
namespace {

// Steps back into [0, extent) one reflection or wrap at a time. Nothing stands for the fill value.
std::optional<int64_t> border_index(int64_t index, int64_t extent, int border) {
  while (index < 0 || index >= extent) {
    const bool before = index < 0;
    switch (border) {
      case HALATION_BORDER_EDGE: return before ? 0 : extent - 1;
      case HALATION_BORDER_SYMMETRIC: index = before ? -1 - index : (2 * extent) - 1 - index; break;
      case HALATION_BORDER_REFLECT101:
        if (extent == 1) return 0;
        index = before ? -index : (2 * extent) - 2 - index;
        break;
      case HALATION_BORDER_WRAP: index += before ? extent : -extent; break;
      default: return std::nullopt;
    }
  }
  return index;
}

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

void divide(Exact& result, size_t position, Number divisor) {
  result.value.values[position] /= divisor;
  result.magnitude.values[position] /= std::abs(divisor);
}

}  // namespace

Exact stencil(const Tensor& input, const Tensor& weights, const halation_stencil_options& options) {
  const size_t rank = input.shape.size();
  const size_t y_axis =
      rank > 2 && options.channels == HALATION_CHANNELS_LAST ? rank - 3 : rank - 2;
  const size_t x_axis = y_axis + 1;
  const int64_t height = input.shape[y_axis];
  const int64_t width = input.shape[x_axis];
  const int64_t anchor_y = options.anchor[0] < 0 ? weights.shape[0] / 2 : options.anchor[0];
  const int64_t anchor_x = options.anchor[1] < 0 ? weights.shape[1] / 2 : options.anchor[1];
  const int direction = options.convolve != 0 ? -1 : 1;

  Exact result = zeros(input.shape);
  Index source;
  for_each_index(input.shape, [&](const Index& index) {
    const size_t position = input.offset(index);
    const int64_t y = index[y_axis];
    const int64_t x = index[x_axis];
    bool leaves = std::min(y, height - 1 - y) < options.margin[0] ||
                  std::min(x, width - 1 - x) < options.margin[1];
    source = index;
    for (int64_t tap = 0; tap < std::ssize(weights.values); ++tap) {
      if (weights.values[tap] == 0) continue;
      const int64_t dy = direction * ((tap / weights.shape[1]) - anchor_y);
      const int64_t dx = direction * ((tap % weights.shape[1]) - anchor_x);
      const auto source_y = border_index(y + dy, height, options.border);
      const auto source_x = border_index(x + dx, width, options.border);
      Number value = options.fill;
      if (source_y && source_x) {
        source[y_axis] = *source_y;
        source[x_axis] = *source_x;
        value = input.at(source);
      } else {
        leaves = true;
      }
      add_term(result, position, weights.values[tap] * value);
    }
    divide(result, position, options.divisor);
    if (options.border == HALATION_BORDER_INTERIOR && leaves) {
      result.value.values[position] = options.fill;
      result.magnitude.values[position] = 0;
    }
  });
  return result;
}

Exact reduce(const Tensor& input, const std::vector<int>& axes, bool mean) {
  Index shape = input.shape;
  Number length = 1;
  for (const int axis : axes) length *= static_cast<Number>(std::exchange(shape[axis], 1));
  Exact result = zeros(shape);
  Index target;
  for_each_index(input.shape, [&](const Index& index) {
    target = index;
    for (const int axis : axes) target[axis] = 0;
    add_term(result, result.value.offset(target), input.at(index));
  });
  for (size_t position = 0; mean && position < result.value.values.size(); ++position) {
    divide(result, position, length);
  }
  return result;
}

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

Counts count(const Numbers& attributes, const Numbers& values, const Numbers& thresholds,
             halation_comparison comparison) {
  Counts counts;
  for (size_t event = 0; event < values.size(); ++event) {
    if (compare(values[event], thresholds[event], comparison)) ++counts[attributes[event]];
  }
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
