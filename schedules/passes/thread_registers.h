// Lets sums stay in registers across a block's barriers.
#pragma once

#include <Halide.h>

namespace halation::generators {

// A Func must be computed at the block's level to take its inputs from shared memory a chunk at a
// time. Halide then gives every thread a copy of the whole block's values, indexed by its own
// number, and so in local memory. This takes that number out of the indices. Each element of `func`
// must be used by one thread alone.
void keep_in_thread_registers(Halide::Pipeline pipeline, const Halide::Func& func);

}  // namespace halation::generators
