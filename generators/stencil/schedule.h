// Defined in cpu/stencil.cpp and cuda/stencil.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/stencil/cover.h"
#include "generators/stencil/median.h"
#include "generators/stencil/pad.h"
#include "generators/stencil/small_window.h"
#include "generators/stencil/two_pass.h"

namespace halation::generators::stencil {

struct CoverBuffers {
  std::vector<Halide::OutputImageParam> pixels;
  Halide::OutputImageParam planes;
};

void schedule_cpu(Cover& c, const Halide::Target& target, const CoverBuffers& buffers);
void schedule_cpu(Pad& p, const Halide::Target& target);
void schedule_cpu(TwoPass& f, const Halide::Target& target);
void schedule_cpu(Median& m, const Halide::Target& target);
void schedule_cpu(SmallWindow& w, const Halide::Target& target);
void schedule_cpu_with_border(SmallWindow& w, const Halide::Target& target);

void schedule_cuda(Cover& c, const CoverBuffers& buffers);
void schedule_cuda(Pad& p);
void schedule_cuda(TwoPass& f);
void schedule_cuda(Median& m);
void schedule_cuda(SmallWindow& w);
void schedule_cuda_with_border(SmallWindow& w, bool aligned, bool fixed_channels);

}  // namespace halation::generators::stencil
