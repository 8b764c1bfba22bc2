// Gives from_neighbour() its meaning. Halide keeps a thread's registers to that thread.
//
// Within a warp a value is shuffled. Any other is put in shared memory, between two barriers, just
// before the Func that asks for it is computed.
#pragma once

#include <Halide.h>

namespace halation::generators {

void exchange_with_neighbours(Halide::Pipeline pipeline, const Halide::Target& target);

}  // namespace halation::generators
