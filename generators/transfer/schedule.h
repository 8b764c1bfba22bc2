// Defined in cpu/transfer.cpp and cuda/transfer.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/transfer/algorithm.h"

namespace halation::generators::transfer {

void schedule_cpu(Convert& c, const Halide::Target& target);

void schedule_cuda(Convert& c);
void schedule_cuda(Constants& c);

}  // namespace halation::generators::transfer
