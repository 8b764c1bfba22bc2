// Defined in cpu/reduce.cpp and cuda/reduce.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/reduce/algorithm.h"
#include "generators/reduce/epilogue.h"

namespace halation::generators::reduce {

enum class Layout {
  outer,       // lanes and threads take neighbouring outputs
  inner,       // lanes and threads share one output
  short_rows,  // on the CPU, as across, for dense rows too short to run along
};

// These define the output too.
void schedule_cpu(Reduction& pass, const Halide::Target& target, Layout layout);
void schedule_cuda(Reduction& pass, Layout layout);
// For the CPU, once the pipeline has its output.
void schedule_prefetches(const Halide::Pipeline& pipeline, Layout layout);

void schedule_cpu(Grey& g, const Halide::Target& target);
void schedule_cuda(Grey& g);

void schedule_cpu(Epilogue& f, const Halide::Target& target);
void schedule_cuda(Epilogue& f);

}  // namespace halation::generators::reduce
