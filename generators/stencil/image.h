// What the stencil's algorithms share. An image is (x, y, z). x counts a row's elements, so
// interleaved channels only make the step from pixel to pixel longer. z is a volume's depth, or a
// batch.
//
// Where several outputs share their work, an algorithm is given the size of that group, and writes
// all of it in one update. Its formulas then share terms as they are written.
#pragma once

#include <Halide.h>

#include <functional>

namespace halation::generators::stencil {

struct ImageVars {
  Halide::Var x{"x"}, y{"y"}, z{"z"};
};

// A mode (halation_border) for x, y and z, and the value that the constant mode uses.
struct Border {
  std::vector<Halide::Expr> modes;
  Halide::Expr fill;
};

using Combine = std::function<Halide::Expr(const Halide::Expr&, const Halide::Expr&)>;

// An index that the runtime keeps in range.
inline Halide::Expr below(const Halide::Expr& index, const Halide::Expr& extent) {
  return Halide::unsafe_promise_clamped(index, 0, extent - 1);
}

inline Halide::Expr read_in_range(const Halide::ImageParam& image, std::vector<Halide::Expr> at) {
  for (int axis = 0; axis < std::ssize(at); ++axis) {
    at[axis] = below(at[axis], image.dim(axis).extent());
  }
  return image(at);
}

// For an RDom's where(). Halide would narrow a stage's bounds by a plain comparison, and then be
// unsure of their size.
inline Halide::Expr is_below(const Halide::Expr& index, const Halide::Expr& extent) {
  return Halide::cast<uint32_t>(index) < Halide::cast<uint32_t>(extent);
}

inline Halide::Expr extent_of(const Halide::Func& output, int axis) {
  return output.output_buffer().dim(axis).extent();
}

// How many groups of this size cover an extent.
inline Halide::Expr groups_in(const Halide::Expr& extent, const Halide::Expr& size) {
  return (extent + size - 1) / size;
}

}  // namespace halation::generators::stencil
