// The median of a box of any size that starts at the output's index. It is found a bit at a time,
// from the highest: a bit is set where that leaves no more than half the box below. So every lane
// does the same work, and nothing is sorted.
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

struct Median : ImageVars {
  Halide::RDom across, down;
  // Each has one update, over `across` for the first kind and over `down` for the second.
  std::vector<Halide::Func> along_rows, over_rows;
  std::vector<Halide::Func> found;  // the bits so far
  Halide::Func output{"filtered"};
};

// A u8 box holds under 2^16 elements. A NaN gives NaN, unless it is skipped.
Median median(const Halide::ImageParam& input, const std::array<Halide::Expr, 3>& size,
              const Halide::Expr& pixel_stride, bool skips_nan);

}  // namespace halation::generators::stencil
