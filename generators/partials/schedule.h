#pragma once

#include "generators/common/schedule.h"
#include "generators/partials/algorithm.h"
#include "generators/partials/regions.h"
#include "generators/partials/scans.h"

namespace halation::generators::partials {

void schedule_cpu(Join& j, const Halide::Target& target);
void schedule_cpu(ScanDown& s, const Halide::Target& target);
void schedule_cpu(ScanAlong& s);
void schedule_cuda(Join& j);
void schedule_cuda(SegmentTotals& s);
void schedule_cuda(ScanSegments& s);
void schedule_cuda(ScanLines& s);
void schedule_cuda(Regions& r);

}  // namespace halation::generators::partials
