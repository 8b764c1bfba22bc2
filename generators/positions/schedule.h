// Defined in schedules/cpu/positions.cpp and schedules/cuda/positions.cpp.
#pragma once

#include "generators/positions/algorithm.h"

namespace halation::generators::positions {

void schedule_cpu(SerialPositions& p);
void schedule_cuda(GroupedPositions& p);

}  // namespace halation::generators::positions
