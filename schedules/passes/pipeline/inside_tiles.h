// Gives a CUDA thread whose tile meets no border a copy of its loads without any. Halide's own
// specialize() takes no test of a thread's place.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void split_inside_tiles(Halide::Pipeline pipeline);
// The same where the test is is_between_steps().
void split_inside_loops(Halide::Pipeline pipeline);

}  // namespace halation::generators::pipeline
