// What the stencil's algorithms share. An image is (x, y, z). x counts a row's elements, so
// interleaved channels only make the step from pixel to pixel longer. z is a volume's depth, or a
// batch.
#pragma once

#include <Halide.h>

namespace halation::generators::stencil {

struct ImageVars {
  Halide::Var x{"x"}, y{"y"}, z{"z"};
};

// A border mode (halation_border), and the value that the constant and interior modes use.
struct Border {
  Halide::Expr mode, fill;
};

// A read whose offsets come from the runtime, which keeps them in range.
inline Halide::Expr read_in_range(const Halide::ImageParam& image, std::vector<Halide::Expr> at) {
  for (int axis = 0; axis < std::ssize(at); ++axis) {
    at[axis] = Halide::unsafe_promise_clamped(at[axis], 0, image.dim(axis).extent() - 1);
  }
  return image(at);
}

}  // namespace halation::generators::stencil
