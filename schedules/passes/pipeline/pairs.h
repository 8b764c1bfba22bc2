// A CPU multiplies pairs of i16 and adds them in one instruction, where each pair lies side by
// side. This pass finishes sum_of_two_products(), and pairs the data as it is loaded.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void multiply_pairs(Halide::Pipeline pipeline);

}  // namespace halation::generators::pipeline
