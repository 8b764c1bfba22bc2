// Layout constraints that the Generators put on their buffers.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Every axis starts at 0, and the first is dense.
inline void require_dense_rows(Halide::OutputImageParam buffer) {
  for (int axis = 0; axis < buffer.dimensions(); ++axis) buffer.dim(axis).set_min(0);
}

// Every axis starts at 0, with any stride.
inline void allow_any_strides(Halide::OutputImageParam buffer) {
  require_dense_rows(buffer);
  buffer.dim(0).set_stride(Halide::Expr());
}

// Halide emits 16-byte accesses only where it can prove such multiples.
inline void require_stride_multiple(Halide::OutputImageParam buffer, int axis, int factor) {
  buffer.dim(axis).set_stride(buffer.dim(axis).stride() / factor * factor);
}

inline void require_extent_multiple(Halide::OutputImageParam buffer, int axis, int factor) {
  buffer.dim(axis).set_extent(buffer.dim(axis).extent() / factor * factor);
}

// Every row starts at a multiple of so many elements, and holds a whole number of them.
inline void require_aligned_rows(Halide::OutputImageParam buffer, int elements) {
  buffer.set_host_alignment(elements * buffer.type().bytes());
  require_extent_multiple(buffer, 0, elements);
  for (int axis = 1; axis < buffer.dimensions(); ++axis) {
    require_stride_multiple(buffer, axis, elements);
  }
}

}  // namespace halation::generators
