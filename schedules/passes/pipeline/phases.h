// A run's phases, such as its even and its odd columns, are computed in vectors of their own.
// Halide would store those lane by lane. This pass keeps them side by side, and weaves them as the
// run is read. Two that become bytes stay wide until then, since one instruction narrows both.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

void weave_phases(Halide::Pipeline pipeline, int phases);

}  // namespace halation::generators::pipeline
