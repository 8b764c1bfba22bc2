#pragma once

#include <Halide.h>

namespace halation::generators {

// A value that another thread of the block keeps in its registers: that `element` of the Func's, at
// that place in its storage. That thread is `along` further in the same warp, and `beyond` more.
// Once unrolled, all three are constants. The pipeline needs schedules/passes/cells/neighbours.h.
Halide::Expr from_neighbour(const Halide::Func& func, int element, const Halide::Expr& place,
                            const Halide::Expr& thread, const Halide::Expr& along,
                            const Halide::Expr& beyond);

}  // namespace halation::generators
