// Halide gathers one element at a time, each with its border. This pass finishes when_all_lanes()
// and element_of_run(), which test a whole vector once, and then load each lane's neighbours
// together.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

// `zero` is 0, and where there are vectors it is no constant.
void gather_runs(Halide::Pipeline pipeline, const Halide::Expr& zero);

}  // namespace halation::generators::pipeline
