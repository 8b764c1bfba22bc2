// Defined in cpu/count.cpp and cuda/count.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/count/bins.h"
#include "generators/count/compaction.h"
#include "generators/count/selection.h"
#include "generators/count/total.h"

namespace halation::generators::count {

int cpu_batch_size();
void schedule_cpu(EventSelection& s, const Halide::Target& target);
void schedule_cpu(ValueSelection& s, const Halide::Target& target);
void schedule_cpu(SerialBins& b, const Halide::Target& target);
void schedule_cpu(Total& t, const Halide::Target& target);
void schedule_cpu(SerialPositions& p);
void schedule_cpu(Take& t);

Tile cuda_marked_tile();
Halide::Expr cuda_group_size(const Halide::Expr& events, const Halide::Expr& bins);
void schedule_cuda(EventSelection& s);
void schedule_cuda(ValueSelection& s);
void schedule_cuda(GroupedBins& b);
void schedule_cuda(Total& t);
void schedule_cuda(GroupedPositions& p);
Tile cuda_placed_tile();
void schedule_cuda(Placed& p);

// For events with a threshold bitmap.
void schedule_cuda(Bitmap& s);
Tile cuda_bitmap_tile();
void schedule_cuda(BitmapMask& m, BitmapSelection& s);
void schedule_cuda(GroupedBins& b, BitmapSelection& s);

// Every combination of these inputs' types, as specialisations that keep the stage's schedule.
inline void specialize_types(Halide::Stage stage, std::vector<Typed> inputs) {
  std::erase_if(inputs, [](const Typed& input) { return input.candidates.size() == 1; });
  if (inputs.empty()) return;
  const Typed input = inputs.back();
  inputs.pop_back();
  for (int type = 0; type < std::ssize(input.candidates); ++type) {
    specialize_types(stage.specialize(input.choice == type), inputs);
  }
  stage.specialize_fail("no such type");
}

}  // namespace halation::generators::count
