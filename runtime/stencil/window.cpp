#include "runtime/stencil/window.h"

#include <algorithm>
#include <cmath>

#include "halation/stencil.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"

namespace halation::detail {
namespace {

Weights binomial(double parameter, int image_axes) {
  if (!(parameter >= 1 && parameter <= HALATION_MAX_WINDOW) || parameter != std::floor(parameter)) {
    refuse("the binomial filter's size is ", parameter, "; give a whole number from 1 to ",
           HALATION_MAX_WINDOW);
  }
  const int size = static_cast<int>(parameter);
  std::vector<double> row(size);
  row[0] = 1;
  for (int level = 1; level < size; ++level) {
    for (int index = level; index > 0; --index) row[index] += row[index - 1];
  }
  Weights weights{image_axes == 1 ? 1 : size, size, {}, std::ldexp(1, image_axes * (size - 1))};
  weights.may_round = true;
  for (int y = 0; y < weights.rows; ++y) {
    for (const double weight : row) weights.values.push_back(row[y] * weight);
  }
  return weights;
}

Weights laplace4(int image_axes) {
  const std::vector<double> second_derivative{-1, 16, -30, 16, -1};
  if (image_axes == 1) return {1, 5, second_derivative, 12};
  Weights weights{5, 5, std::vector<double>(25), 12};
  for (int index = 0; index < 5; ++index) {
    weights.values[(2 * 5) + index] += second_derivative[index];
    weights.values[(index * 5) + 2] += second_derivative[index];
  }
  return weights;
}

int checked_anchor(int64_t anchor, int size, const char* axis) {
  if (anchor == HALATION_ANCHOR_CENTER) return size / 2;
  if (anchor < 0 || anchor >= size) {
    refuse("the anchor's ", axis, " is ", anchor, ", outside the window's 0 to ", size - 1);
  }
  return static_cast<int>(anchor);
}

}  // namespace

Weights read_weights(const halation_view* weights, int image_axes) {
  const View view = checked_input(weights, "weights");
  if (view.device != HALATION_CPU) refuse("weights are on the GPU; they must be on the host");
  if (view.rank != 1 && view.rank != 2) {
    fail(HALATION_UNSUPPORTED, "weights have shape ", shape_text(view),
         "; give one row or a matrix");
  }
  const int64_t rows = view.rank == 2 ? view.shape[0] : 1;
  const int64_t columns = view.shape[view.rank - 1];
  if (std::min(rows, columns) < 1 || std::max(rows, columns) > HALATION_MAX_WINDOW) {
    refuse("weights have shape ", shape_text(view), "; each side must be 1 to ",
           HALATION_MAX_WINDOW);
  }
  if (image_axes == 1 && rows > 1) {
    refuse("weights have shape ", shape_text(view), "; an input of one axis takes one row");
  }
  if (view.data == nullptr) refuse("weights.data is NULL; even a workspace query reads it");

  Weights result{static_cast<int>(rows), static_cast<int>(columns),
                 std::vector<double>(rows * columns)};
  copy(
      host_launcher(), view,
      halation_dense_view(result.values.data(), HALATION_F64, HALATION_CPU, view.rank, view.shape));
  for (const double weight : result.values) {
    if (!std::isfinite(weight)) refuse("weights hold ", weight, "; each must be a finite number");
  }
  return result;
}

Weights filter_weights(int kind, double parameter, int image_axes) {
  if (kind == HALATION_FILTER_BINOMIAL) return binomial(parameter, image_axes);
  if (kind == HALATION_FILTER_LAPLACE4) return laplace4(image_axes);
  refuse("the filter's kind is ", kind, ", which is no halation_filter_kind");
}

Window make_window(const Weights& weights, std::array<int64_t, 2> anchor, bool convolve,
                   double divisor) {
  const double whole_divisor = weights.divisor * divisor;
  if (whole_divisor == 0 || !std::isfinite(whole_divisor)) {
    refuse("the divisor is ", whole_divisor, "; it must be a finite number other than 0");
  }
  const int anchor_y = checked_anchor(anchor[0], weights.rows, "y");
  const int anchor_x = checked_anchor(anchor[1], weights.columns, "x");
  const int direction = convolve ? -1 : 1;

  Window window;
  window.divisor = std::abs(whole_divisor);
  window.may_round = weights.may_round;
  for (int y = 0; y < weights.rows; ++y) {
    for (int x = 0; x < weights.columns; ++x) {
      const double weight = weights.values[(y * weights.columns) + x];
      if (weight == 0) continue;
      window.taps.push_back({direction * (x - anchor_x), direction * (y - anchor_y),
                             whole_divisor < 0 ? -weight : weight});
    }
  }
  if (window.taps.empty()) return window;
  const auto [left, right] = std::ranges::minmax(window.taps, {}, &Tap::dx);
  const auto [top, bottom] = std::ranges::minmax(window.taps, {}, &Tap::dy);
  window.min_dx = left.dx;
  window.max_dx = right.dx;
  window.min_dy = top.dy;
  window.max_dy = bottom.dy;
  return window;
}

}  // namespace halation::detail
