// Defined in cpu/stencil.cpp and cuda/stencil.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/stencil/box_rows.h"
#include "generators/stencil/cover.h"
#include "generators/stencil/elementwise.h"
#include "generators/stencil/fourier.h"
#include "generators/stencil/pad.h"
#include "generators/stencil/patches.h"
#include "generators/stencil/separable.h"
#include "generators/stencil/shifted_strips.h"
#include "generators/stencil/small_rows.h"
#include "generators/stencil/small_strips.h"
#include "generators/stencil/smooth.h"
#include "generators/stencil/star.h"
#include "generators/stencil/taps.h"

namespace halation::tuning::stencil::cuda {
struct Tile;
struct LineBlock;
}  // namespace halation::tuning::stencil::cuda

namespace halation::generators::stencil {

struct CoverBuffers {
  std::vector<Halide::OutputImageParam> pixels;
  Halide::OutputImageParam planes;
};

void schedule_cpu(Cover& c, const Halide::Target& target, const CoverBuffers& buffers);
void schedule_cpu(Pad& p, const Halide::Target& target);
void schedule_cpu(Elementwise& e, const Halide::Target& target);
void schedule_cpu(Taps& f, const Halide::Target& target);
void schedule_cpu(SmallRows& s, const Halide::Target& target);
void schedule_cpu(Star& s, const Halide::Target& target, const Halide::Pipeline& pipeline);
void schedule_cpu(BoxRows& b, const Halide::Target& target);
void schedule_cpu(BlockProduct& p, const Halide::Target& target, int columns);
void schedule_cpu(SmoothSum& s, const Halide::Target& target);
void schedule_cpu(Transpose& t, const Halide::Target& target);
void schedule_cpu(PatchStep& s);
void schedule_cpu(Magnitudes& m);
void schedule_cpu(SortedRank& r, const Halide::Target& target);
void schedule_cpu(CountedRank& m, const Halide::Target& target);
void schedule_cpu(SortStep& s, const Halide::Target& target);
void schedule_cpu(BitPlanes& p, int lanes);
void schedule_cpu(RangeMasks& m, const Halide::Target& target);
void schedule_cpu(PatchRank& r, const Halide::Target& target);

void schedule_cuda(Cover& c, const CoverBuffers& buffers);
void schedule_cuda(Pad& p);
void schedule_cuda(Elementwise& e);
void schedule_cuda(Taps& f);
void schedule_cuda(SmallStrips& s, const tuning::stencil::cuda::Tile& tile, bool in_words);
void schedule_cuda(ShiftedStrips& s);
void schedule_cuda(Star& s, bool aligned);
void schedule_cuda(Separable& s, const tuning::stencil::cuda::LineBlock& block,
                   const Halide::Pipeline& pipeline);
void schedule_cuda(BlockProduct& p, int columns);
void schedule_cuda(SmoothSum& s);
void schedule_cuda(Transpose& t);
void schedule_cuda(SortedRank& r);
void schedule_cuda(SortStep& s);
void schedule_cuda(BitPlanes& p);
void schedule_cuda(RangeMasks& m);
void schedule_cuda(PatchRank& r);

}  // namespace halation::generators::stencil
