// Gives shifted() and shifted_at_end() their meaning, once their loads are vectors.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void shift_loads(Halide::Pipeline pipeline);

}  // namespace halation::generators::pipeline
