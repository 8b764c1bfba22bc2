// Defined in schedules/cpu/addmv.cpp and schedules/cuda/addmv.cpp. The output may be the addend, so
// no row may be stored twice: every tail is guarded.
#pragma once

#include "generators/common/schedule.h"
#include "generators/linalg/addmv.h"
#include "generators/linalg/epilogue.h"

namespace halation::generators::linalg {

void schedule_cpu(InOrder& m, const Halide::Target& target);
void schedule_cpu(InLanes& m, const Halide::Pipeline& pipeline);
void schedule_cpu(Epilogue& f, const Halide::Target& target);

void schedule_cuda(InOrder& m);
void schedule_cuda(InGroups& m);
void schedule_cuda(Epilogue& f);

}  // namespace halation::generators::linalg
