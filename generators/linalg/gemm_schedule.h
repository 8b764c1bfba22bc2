// Defined in cpu/gemm.cpp and cuda/gemm.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/linalg/gemm.h"
#include "generators/linalg/gemm_small.h"

namespace halation::generators::linalg {

enum class Operands {
  packed,   // in panels
  direct,   // small matrices, as they lie (CUDA)
  aligned,  // the same, with rows of whole and aligned fours (CUDA)
};

void schedule_cpu(Gemm& g, const Halide::Target& target);
void schedule_cpu(SmallGemm& g);
void schedule_cpu(Pack& p, const Halide::Target& target, const Halide::Expr& width);

void schedule_cuda(Gemm& g, Operands operands, const Halide::Pipeline& pipeline);
void schedule_cuda(Pack& p, const Halide::Expr& width);

}  // namespace halation::generators::linalg
