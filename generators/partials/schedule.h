#pragma once

#include "generators/common/schedule.h"
#include "generators/partials/algorithm.h"

namespace halation::generators::partials {

void schedule_cpu(Join& j, const Halide::Target& target);
void schedule_cpu(Scan& s, const Halide::Target& target);
void schedule_cuda(Join& j);
void schedule_cuda(Scan& s);

}  // namespace halation::generators::partials
