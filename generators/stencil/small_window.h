// Windows of at most 5x5 around the output. With their offsets known when compiling, neighbouring
// outputs can share their loads and partial results.
#pragma once

#include <variant>

#include "generators/common/rounding.h"
#include "generators/stencil/image.h"

namespace halation::generators::stencil {

enum class WindowShape {
  cross5,      // weights for 5x5, row by row; those off the axes are taken as zero
  box3,        // the same, but for the outer ring
  box5,        // the same, with all of them
  star7,       // nonzero weights for z - 1, y - 1, x - 1, the centre, x + 1, y + 1 and z + 1
  separable5,  // of u8: five f32 for the column, five i32 for the row, and 1 over the divisor
  median3,
  median5,
  gradient  // the root of the squares of Sobel's two sums
};

struct SmallWeights {
  WindowShape shape;
  std::vector<Halide::Expr> values;  // by default, i32 for u8 and otherwise of the image's type
  std::variant<Halide::Expr, Reciprocal> divisor;
  Halide::Expr pixel_stride;
  bool none_zero = false;  // within the shape, or there is no NaN: either saves masking
};

struct SmallWindow : ImageVars {
  WindowShape shape;
  Halide::ImageParam input;
  Halide::Func image{"image"};
  // The same, for a star's taps in the output's own column, which need no border along x.
  Halide::Func column{"column_image"};
  Halide::Func along_row{"along_row"};  // for the separable and median shapes alone
  Halide::Func value{"value"}, output{"filtered"};
};

// The window starts at the output's index, and the input is larger than the output by its halo.
// It has no depth.
SmallWindow small_window(const Halide::ImageParam& input, const SmallWeights& weights);

// The window is centred, on a whole image. Outputs outside `kept` get the fill value.
SmallWindow small_window(const Halide::ImageParam& input, const SmallWeights& weights,
                         const Border& border, const Halide::Region& kept);

}  // namespace halation::generators::stencil
