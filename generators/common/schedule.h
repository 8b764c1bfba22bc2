// The generators: what each kernel computes. They run while Halation builds, and never ship.
//
// A family's folder has four kinds of file.
//
//   An algorithm     is a function from inputs to a struct of Funcs, and reads as its formula. It
//                    sees no Target. Where it splits a sum, it is given the factors.
//   schedule.h       declares, for each such struct, a schedule_cpu() and a schedule_cuda(). They
//                    are in schedules/, which generators never include but for its tuning.
//   generators.cpp   has the arguments and their layouts. It calls the algorithm, then a schedule.
//   variants.cmake   has a line for each kernel: its operation, type and layout, and its devices.
//
// For example, the stencil's median is median.cpp. MedianGenerator gives it a width, a height and a
// depth, and the line `halation_add_kernel(median TYPE u8 CPU_TUNED CUDA ...)` compiles it four
// times. The runtime then launches `Median::find({.type = HALATION_U8})` with `{.width = 9, ...}`,
// a struct that table.cpp wrote from the Generator's own arguments.
#pragma once

#include <Halide.h>

namespace halation::generators {

// Chooses between an algorithm's two schedules, which argument-dependent lookup finds.
template <class Algorithm, class... Layout>
void schedule(Algorithm& algorithm, const Halide::Target& target, const Layout&... layout) {
  if (target.has_gpu_feature()) {
    schedule_cuda(algorithm, layout...);
  } else {
    schedule_cpu(algorithm, target, layout...);
  }
}

// A directive that Halide lacks: NVIDIA's assembler may give a thread of this kernel so many
// registers, and will try to use them. 0 leaves the choice to it.
void cap_registers(int count);

}  // namespace halation::generators
