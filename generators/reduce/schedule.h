// Defined in cpu/reduce.cpp and cuda/reduce.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/reduce/algorithm.h"
#include "generators/reduce/epilogue.h"

namespace halation {

enum class FoldLayout {
  across,      // lanes and threads take neighbouring outputs
  along,       // lanes and threads share one output
  short_rows,  // on the CPU, as across, for dense rows too short to run along
};

// These define the output too.
void schedule_cpu(Reduction& pass, const Halide::Target& target, FoldLayout layout);
void schedule_cuda(Reduction& pass, FoldLayout layout);
// For the CPU, once the pipeline has its output.
void schedule_prefetches(const Halide::Pipeline& pipeline, FoldLayout layout);

void schedule_cpu(Grey& g, const Halide::Target& target);
void schedule_cuda(Grey& g);

void schedule_cpu(FinishReduction& f, const Halide::Target& target);
void schedule_cuda(FinishReduction& f);

}  // namespace halation
