// Makes one test of all_lanes_inside() for a whole vector, so that its branch is a real one.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void test_whole_vectors(Halide::Pipeline pipeline);

}  // namespace halation::generators::pipeline
