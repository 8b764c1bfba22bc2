// Defined in cpu/reduce.cpp and cuda/reduce.cpp.
#pragma once

#include "generators/reduce/algorithm.h"
#include "schedules/schedule.h"

namespace halation {

enum class SumLayout {
  across,  // any strides; lanes and threads take neighbouring outputs
  along,   // a long, dense reduced axis; lanes and threads share one output
};

void schedule_cpu(Sum& s, const Halide::Target& target, SumLayout layout);
void schedule_cuda(Sum& s, SumLayout layout);

}  // namespace halation
