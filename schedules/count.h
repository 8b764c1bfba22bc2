// Defined in cpu/count.cpp and cuda/count.cpp.
#pragma once

#include "generators/count/algorithm.h"
#include "schedules/schedule.h"

namespace halation {

Halide::Expr cpu_group_size(const Halide::Expr& events);
void schedule_cpu(Bins& b, const Halide::Target& target);
void schedule_cpu(Mask& m, const Halide::Target& target);
void schedule_cpu(Total& t, const Halide::Target& target);

Halide::Expr cuda_group_size(const Halide::Expr& events, const Halide::Expr& bins);
void schedule_cuda(Bins& b);
void schedule_cuda(Mask& m);
void schedule_cuda(Total& t);

}  // namespace halation
