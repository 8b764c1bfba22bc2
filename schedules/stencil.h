// Defined in cpu/stencil.cpp and cuda/stencil.cpp.
#pragma once

#include "generators/stencil/algorithm.h"
#include "schedules/schedule.h"

namespace halation {

void schedule_cpu(Taps& t, const Halide::Target& target);
void schedule_cpu(SmallWindow& w, const Halide::Target& target);
void schedule_cpu(Pad& p, const Halide::Target& target);

void schedule_cuda(Taps& t);
void schedule_cuda(Pad& p);
void schedule_cuda(SmallWindow& w);
void schedule_cuda_aligned(SmallWindow& w);

}  // namespace halation
