// Cuts x and y into an interior, which is within a step's limits, and the border around it.
#pragma once

#include "runtime/pipeline/shapes.h"

namespace halation::detail::pipeline {

struct Interval {
  int64_t begin = 0, end = 0;

  [[nodiscard]] int64_t size() const { return std::max<int64_t>(end - begin, 0); }
};

// One of so many that are nearly equal.
inline Interval share_of(const Interval& whole, int64_t shares, int64_t own) {
  return {whole.begin + (whole.size() * own / shares),
          whole.begin + (whole.size() * (own + 1) / shares)};
}

struct Rectangle {
  Interval x, y;

  [[nodiscard]] bool empty() const { return x.size() == 0 || y.size() == 0; }
};

Rectangle whole_of(const Step& step, const Extents& extents);

// Reads along x may then be widened to multiples of `alignment`.
Rectangle interior_of(const Step& step, const Extents& extents, int alignment);

Rectangle intersection(const Rectangle& first, const Rectangle& second);

// Some may be empty.
std::array<Rectangle, 4> border_of(const Rectangle& whole, const Rectangle& interior);

}  // namespace halation::detail::pipeline
