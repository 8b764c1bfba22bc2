// A pipeline's kernels. A schedule chooses the tile's frame, and defines the partial results.
#pragma once

#include "generators/pipeline/results.h"

namespace halation::generators::pipeline {

Halide::Pipeline schedule_cpu(const Kernel& kernel, const Halide::Target& target);
Halide::Pipeline schedule_cuda(const Kernel& kernel);

}  // namespace halation::generators::pipeline
