// The steps of a filter by the Fourier transform, for the CPU. A patch is (x, y, z, part), with
// real and imaginary parts, and is transformed down its columns in place. So a vector holds
// neighbouring columns, and no step shuffles its lanes.
//
// The forward steps leave the frequencies out of order, and the inverse steps take them so. A
// product of two spectra needs no order.
#pragma once

#include "generators/stencil/elementwise.h"

namespace halation::generators::stencil {

// A patch's width is a multiple of `columns`.
struct PatchStep : ImageVars {
  Halide::Func output{"patch"};
  Halide::RDom domain;  // of its update, from a lane outwards
};

// Transforms each `radix` rows that lie `span` apart, with their twiddles. The forward steps go
// from the largest span down to 1, and the inverse ones back. `roots` is (part, k) of
// exp(-2 pi i k / n), for an n that the height divides.
PatchStep butterflies(const Halide::ImageParam& roots, int radix, const Halide::Expr& span,
                      bool is_inverse, int columns);
PatchStep times_spectrum(const Halide::ImageParam& spectrum, int columns);

// The output's two elements are the least and the greatest magnitude. A NaN is the greatest.
struct Magnitudes {
  Halide::Var lane{"lane"};
  Halide::Func in_lanes{"in_lanes"}, found{"found"}, output{"magnitudes"};
  Halide::RDom over_input;  // a vector, a row and a plane
};

// The input is at least `columns` wide.
Magnitudes magnitudes(const Halide::ImageParam& input, int columns);

// The nearest whole numbers, over the divisor.
Elementwise whole_quotients(const Halide::ImageParam& input, const Halide::Expr& divisor);

}  // namespace halation::generators::stencil
