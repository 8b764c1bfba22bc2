// A window as the caller states it: in views, or by a filter's name.
#pragma once

#include <array>
#include <vector>

#include "runtime/core/view.h"

namespace halation::detail::stencil {

// What is made of the elements in a window.
enum class WindowOp { sum, minimum, maximum, median, gradient };

// The arrays have an entry for each of the image's axes, in the caller's order.
struct Weights {
  WindowOp op = WindowOp::sum;
  std::array<int64_t, 3> size{1, 1, 1};
  // Either every weight in C order, or a line for each axis whose outer product they are.
  std::vector<double> values{};
  std::array<std::vector<double>, 3> lines{};
  double divisor = 1;
  bool may_round = false;  // whether f64 may stand in for an exact sum that 64 bits cannot hold

  bool operator==(const Weights&) const = default;
};

// `axes` is how many the image has.
Weights read_weights(const halation_view* weights, int axes);
Weights read_lines(const halation_view* lines, int axes);
Weights filter_weights(int kind, double parameter, int axes);

}  // namespace halation::detail::stencil
