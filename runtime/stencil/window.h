// A stencil's weights: read from a view or a named filter, then reduced to the nonzero ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "runtime/core/view.h"

namespace halation::detail {

struct Weights {
  int rows = 1, columns = 1;
  std::vector<double> values;  // row by row
  double divisor = 1;
  bool may_round = false;  // whether f64 may stand in for an exact sum that 64 bits cannot hold
};

Weights read_weights(const halation_view* weights, int image_axes);
Weights filter_weights(int kind, double parameter, int image_axes);

struct Tap {
  int dx, dy;
  double weight;
};

// A zero weight is no part of a window, so the bounds are those of the taps.
struct Window {
  std::vector<Tap> taps;
  double divisor = 1;  // positive
  bool may_round = false;
  int min_dx = 0, max_dx = 0, min_dy = 0, max_dy = 0;

  // How far the furthest tap is from the output, along either axis.
  [[nodiscard]] int reach() const { return std::max({-min_dx, max_dx, -min_dy, max_dy}); }
  [[nodiscard]] bool is_cross() const {
    return std::ranges::all_of(taps, [](const Tap& tap) { return tap.dx == 0 || tap.dy == 0; });
  }
};

// `anchor` is {y, x}.
Window make_window(const Weights& weights, std::array<int64_t, 2> anchor, bool convolve,
                   double divisor);

}  // namespace halation::detail
