// output(x, y, z) = input(origin + (x, y, z)), continued past the input's edges.
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

struct Pad : ImageVars {
  // The output's two updates. The first takes an element at a time through `source`, in every
  // column but the plain ones. The second copies those in chunks.
  Halide::RDom column, chunk;
  std::array<Halide::Func, 3> source;
  Halide::Func output{"padded"};
};

// `origin` counts pixels of `pixel_stride` elements. `plain` is a range of the output's columns
// that lie in the input, and is empty or at least a `chunk` wide.
Pad pad(const Halide::ImageParam& input, const Border& border,
        const std::array<Halide::Expr, 3>& origin, const Halide::Expr& pixel_stride,
        const Halide::Range& plain, int chunk);

}  // namespace halation::generators::stencil
