// Defined in schedules/cpu/pipeline.cpp and schedules/cuda/pipeline.cpp.
#pragma once

#include "generators/pipeline/steps/map.h"
#include "generators/pipeline/steps/recurrence.h"
#include "generators/pipeline/steps/reduce.h"
#include "generators/pipeline/steps/scatter.h"

namespace halation::generators::pipeline {

// With that device's factors.
Rows cpu_rows(const Kernel& kernel, const Halide::Target& target);
Grid cuda_grid(const Kernel& kernel);

Halide::Pipeline schedule_cpu(MapByRows m);
Halide::Pipeline schedule_cpu(ReduceByRows r);
Halide::Pipeline schedule_cpu(ScatterByRows s);
Halide::Pipeline schedule_cpu(Lines l, bool in_vectors);

Halide::Pipeline schedule_cuda(MapOnGrid m);
Halide::Pipeline schedule_cuda(ReduceOnGrid r);
Halide::Pipeline schedule_cuda(ScatterOnGrid s);
Halide::Pipeline schedule_cuda(Lines l);

}  // namespace halation::generators::pipeline
