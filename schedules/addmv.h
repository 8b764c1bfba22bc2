// Defined in cpu/addmv.cpp and cuda/addmv.cpp.
#pragma once

#include "generators/addmv/algorithm.h"
#include "schedules/schedule.h"

namespace halation {

enum class MatrixLayout {
  rows,          // long, dense rows
  aligned_rows,  // the same, in whole 16-byte words (CUDA)
  columns,       // any strides; fastest with dense columns
};

void schedule_cpu(SlabProducts& p, const Halide::Target& target, MatrixLayout layout);
void schedule_cpu(Finish& f, const Halide::Target& target);

void schedule_cuda(SlabProducts& p, MatrixLayout layout);
void schedule_cuda(Finish& f);

}  // namespace halation
