// A window as the caller states it: in views, or by a filter's name (filters.h).
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/core/view.h"

namespace halation::detail::stencil {

// What is made of the elements in a window.
enum class WindowOp { sum, minimum, maximum, rank, gradient };

// What follows a minimum or a maximum.
enum class Then {
  nothing,
  opposite,   // the other of the two, by the mirrored window
  difference  // that, and then its distance from the input
};

// Which of a window's sorted numbers is taken.
struct Rank {
  double percentile = 0;
  int64_t offset = 0;

  [[nodiscard]] int64_t share_of(int64_t numbers) const {
    return static_cast<int64_t>(static_cast<double>(numbers) * percentile / 100);
  }
  [[nodiscard]] int64_t among(int64_t numbers) const {
    return std::clamp<int64_t>(share_of(numbers) + offset, 0, numbers - 1);
  }
  bool operator==(const Rank&) const = default;
};

// The arrays have an entry for each of the image's axes, in the caller's order.
struct Weights {
  WindowOp op = WindowOp::sum;
  std::array<int64_t, 3> size{1, 1, 1};
  // Either every weight in C order, or a line for each axis whose outer product they are.
  std::vector<double> values{};
  std::array<std::vector<double>, 3> lines{};
  double divisor = 1;
  bool may_round = false;  // whether f64 may stand in for an exact sum that 64 bits cannot hold
  Then then = Then::nothing;
  Rank rank{};

  bool operator==(const Weights&) const = default;
};

// `axes` is how many the image has.
Weights read_weights(const halation_view* weights, int axes);
Weights read_lines(const halation_view* lines, int axes);

// The elements of a host view in C order. `name` is what a message calls it.
std::vector<double> read_values(const View& view, const char* name);

// Refuses a side of a window that no scratch could hold.
int64_t checked_side(double side);

}  // namespace halation::detail::stencil
