// C's fmod and fmodf, which Halide lacks, for each target.
#pragma once

#include <Halide.h>

namespace halation::generators {

// On a GPU they are the device's own. On the CPU, a vector whose quotients are all small is worked
// out exactly in its lanes, and only another goes to the C library.
void lower_remainders(Halide::Pipeline pipeline, const Halide::Target& target);

}  // namespace halation::generators
