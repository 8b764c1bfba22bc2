// Defined in cpu/addmv.cpp and cuda/addmv.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/linalg/addmv.h"
#include "generators/linalg/epilogue.h"

namespace halation::generators::linalg {

enum class MatrixLayout {
  rows,          // dense rows
  aligned_rows,  // the same, in whole and aligned fours (CUDA)
  columns,       // any strides; fastest with dense columns
};

void schedule_cpu(Addmv& m, const Halide::Target& target, MatrixLayout layout,
                  const Halide::Expr& group_bits);
void schedule_cpu(Epilogue& f, const Halide::Target& target);
// Once the pipeline has its output.
void schedule_prefetches(const Halide::Pipeline& pipeline);

void schedule_cuda(Addmv& m, MatrixLayout layout, const Halide::Expr& group_bits);
void schedule_cuda(Epilogue& f);

}  // namespace halation::generators::linalg
