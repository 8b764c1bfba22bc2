// Keeps a shift within the width of its lanes.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Halide 21 moves a shift into narrower lanes and keeps its count: the sum of two i16, shifted
// right by 23, becomes their i16 average shifted by 22, which LLVM leaves undefined. This gives
// such a shift the value that it had: the sign.
void bound_shifts(Halide::Pipeline pipeline);

}  // namespace halation::generators
