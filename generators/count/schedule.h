// Defined in schedules/cpu/count.cpp and schedules/cuda/count.cpp.
#pragma once

#include "generators/common/schedule.h"
#include "generators/count/bins.h"
#include "generators/count/compaction.h"
#include "generators/count/selection.h"
#include "generators/count/total.h"

namespace halation::generators::count {

void schedule_cpu(EventSelection& s, const Halide::Target& target);
void schedule_cpu(ValueSelection& s, const Halide::Target& target);
void schedule_cpu(SerialBins& b, const Halide::Target& target);
void schedule_cpu(StreamedTotal& t);
void schedule_cpu(Take& t);

void schedule_cuda(EventSelection& s);
void schedule_cuda(ValueSelection& s);
void schedule_cuda(GroupedBins& b);
void schedule_cuda(TiledTotal& t);
void schedule_cuda(Placed& p);

// For events with a threshold bitmap.
void schedule_cuda(Bitmap& s);
void schedule_cuda(BitmapMask& m, BitmapSelection& s);
void schedule_cuda(GroupedBins& b, BitmapSelection& s);

}  // namespace halation::generators::count
