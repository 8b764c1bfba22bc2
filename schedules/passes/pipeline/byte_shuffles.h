// A CPU moves bytes freely only within 16 of them. LLVM finds no good way to take RGB apart, join
// it or mirror it in wider vectors, so this pass spells those out as shuffles within such lanes.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void shuffle_bytes_in_lanes(Halide::Pipeline pipeline, int vector_bytes);

}  // namespace halation::generators::pipeline
