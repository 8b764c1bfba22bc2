// A thread for each result, and for each segment of running sums.
#include "generators/partials/schedule.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::partials {

using namespace Halide;

namespace {

constexpr int threads = tuning::pipeline::cuda::partials_threads;
constexpr int scan_threads = tuning::pipeline::cuda::block_threads;

}  // namespace

void schedule_cuda(Join& j) {
  const Var block("block"), thread("thread");
  j.output.gpu_tile(j.element, block, thread, threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  j.joined.compute_at(j.output, thread);
}

void schedule_cuda(SegmentTotals& s) {
  const Var block("block"), thread("thread");
  s.output.gpu_tile(s.segment, block, thread, scan_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

void schedule_cuda(Regions& r) {
  const RVar block("block"), thread("thread");
  const int last = r.at.dimensions() - 1;
  Stage stage = r.output.update().allow_race_conditions();
  if (r.collides) stage.atomic(true);
  for (int inner = r.loops ? 1 : 0; inner < last; ++inner) stage.unroll(r.at[inner]);
  stage.gpu_tile(r.at[last], block, thread, scan_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

// A segment is loaded whole before any of it is stored.
void schedule_cuda(ScanSegments& s) {
  const RVar block("block"), thread("thread");
  s.output.update()
      .allow_race_conditions()
      .unroll(s.at.x)
      .gpu_tile(s.at.y, block, thread, scan_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  s.sums.compute_at(s.output, thread).unroll(s.item).update().unroll(s.later);
}

// A block for each line. A thread loads and stores no segment but its own.
void schedule_cuda(ScanLines& s) {
  ScanSegments& own = s.segments;
  own.output.update()
      .allow_race_conditions()
      .unroll(own.at.x)
      .gpu_threads(own.at.y)
      .gpu_blocks(own.at.z)
      .never_partition_all();
  own.sums.compute_at(own.output, own.at.y).unroll(own.item).update().unroll(own.later);
  for (Func& level : s.levels) {
    level.compute_at(own.output, own.at.z)
        .store_in(MemoryType::GPUShared)
        .gpu_threads(s.lane)
        .never_partition_all();
  }
}

}  // namespace halation::generators::partials
