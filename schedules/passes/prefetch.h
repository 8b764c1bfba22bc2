// Makes the prefetch() of a CPU schedule useful.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Halide's prefetches are non-temporal, which on Intel's servers is slower than none, and those of
// a range skip lines unless the elements are bytes. This keeps their places, mends both, and moves
// each so many bytes further on. Lines past a buffer's end may be asked for, which is harmless.
void prefetch_into_cache(Halide::Pipeline pipeline, int bytes_ahead);

}  // namespace halation::generators
