// Stencils: output(x, y) = sum of weight * input(x + dx, y + dy) over the window, over the divisor.
//
// x counts a row's elements, so interleaved channels only scale dx. u8 accumulates in i32, and the
// other types in themselves. Without a Border, every read must be in range.
#pragma once

#include <Halide.h>

#include <vector>

namespace halation {

Halide::Type stencil_accumulator(Halide::Type element);

// Any window, as a list of its nonzero weights and their offsets.
struct Taps {
  Halide::Var x{"x"}, y{"y"};
  Halide::RDom tap;
  Halide::ImageParam input;
  Halide::Func sum{"sum"}, output{"filtered"};
};

// offsets(0, tap) is dx and offsets(1, tap) is dy. They range from 0 to the amount by which the
// input is larger than the output, which `reach_x` and `reach_y` state.
Taps taps(const Halide::ImageParam& input, const Halide::ImageParam& offsets,
          const Halide::ImageParam& weights, const Halide::Expr& divisor,
          const Halide::Expr& reach_x, const Halide::Expr& reach_y);

// A border mode (halation_border), and the value that the constant and interior modes use.
struct Border {
  Halide::Expr mode, fill;
};

// output(c, x, y) = input(c, left + x, top + y), continued past the input's edges.
struct Pad {
  Halide::Var c{"c"}, x{"x"}, y{"y"};
  Halide::Func source_x{"source_x"}, source_y{"source_y"}, output{"padded"};
};

Pad pad(const Halide::ImageParam& input, const Border& border, const Halide::Expr& left,
        const Halide::Expr& top);

// A window of at most 5x5 around the output. With its offsets known when compiling, neighbouring
// outputs can share their loads.
struct SmallWeights {
  std::vector<Halide::Expr> values;  // 5x5, row by row
  Halide::Expr divisor, channels;
  bool none_zero = false;  // within the shape, which saves masking them
};

enum class WindowShape { cross5, box3, box5 };

// Weights outside the shape are taken as zero.
struct SmallWindow {
  Halide::Var x{"x"}, y{"y"};
  Halide::Func image{"image"}, sum{"sum"}, output{"filtered"};
};

SmallWindow small_window(const Halide::ImageParam& input, const SmallWeights& weights,
                         WindowShape shape);

// The same over a whole image. Outputs outside `kept`, a range of elements and one of rows, get the
// fill value.
SmallWindow small_window(const Halide::ImageParam& input, const SmallWeights& weights,
                         WindowShape shape, const Border& border, const Halide::Region& kept);

}  // namespace halation
