// Defined in schedules/cpu/reduce.cpp and schedules/cuda/reduce.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/reduce/algorithm.h"
#include "generators/reduce/epilogue.h"

namespace halation::generators::reduce {

void schedule_cpu(InOrder& a, const Halide::Target& target, const Halide::Pipeline& pipeline);
void schedule_cpu(InParts& a, const Halide::Pipeline& pipeline);
void schedule_cpu(InLanes& a, const Halide::Pipeline& pipeline);
void schedule_cpu(Grey& g, const Halide::Target& target, const Halide::Pipeline& pipeline);
void schedule_cpu(Epilogue& f, const Halide::Target& target);

void schedule_cuda(InTiles& a, AccumulatorKind kind);
void schedule_cuda(InWords& a);
void schedule_cuda(InGroups& a, AccumulatorKind kind);
void schedule_cuda(Grey& g, const Halide::Pipeline& pipeline);
void schedule_cuda(Epilogue& f);

}  // namespace halation::generators::reduce
