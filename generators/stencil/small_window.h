// The formulas of centred windows of 3x3 and 5x5. With their offsets known when compiling, the
// outputs of a column share what is made of each row. small_rows.h and small_strips.h run them.
#pragma once

#include "generators/stencil/elements.h"

namespace halation::generators::stencil {

using Values = std::vector<Halide::Expr>;

struct SmallWindow {
  int side;
  std::function<Values(const Values& row)> along_row;
  std::function<Halide::Expr(const std::vector<Values>& rows)> down;

  [[nodiscard]] int halo() const { return side / 2; }
  // So many outputs below each other. `value` counts from the first one's top left corner.
  [[nodiscard]] Values column(int outputs,
                              const std::function<Halide::Expr(int x, int y)>& value) const;
};

// Where the first output lies in the input, in pixels. A window passes an edge of the input by less
// than its extent.
struct Placement {
  Halide::Expr left, top, pixel_stride;
  Border border;
};

struct Order {
  Combine smaller, larger;
};

// With the name of an FMA, each product after the first is added by that. So every kernel that has
// the sum rounds it alike.
Halide::Expr weighted_sum(const Values& weights, const Values& values, const std::string& fma);

// The weights go row by row. A cross takes only those on its axes, and in a 3x3 one only the centre
// may be zero. With `has_nan`, the values under a zero weight are masked.
SmallWindow dense_window(int side, const Values& weights, bool is_cross, bool has_nan,
                         const std::string& fma);
// The weights are the column's, and then the row's. Only those in the middle are masked.
SmallWindow separable_window(int side, const Values& weights, bool has_nan);
// The sum of all, or the largest.
SmallWindow folding_window(int side, const Combine& combine);
// Where there is a `last_number`, a key above it is the result of every window that holds it.
SmallWindow median_window(int side, const Order& order, const Halide::Expr& last_number);
// The sum of the numbers, over that of their weights.
SmallWindow skipping_nan(const SmallWindow& sum);
// The root of the squares of Sobel's two sums.
SmallWindow gradient_window();

}  // namespace halation::generators::stencil
