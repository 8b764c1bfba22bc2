// A thread for each result, and for each line of running sums.
#include "generators/partials/schedule.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::partials {

using namespace Halide;

namespace {

constexpr int threads = tuning::pipeline::cuda::partials_threads;

}  // namespace

void schedule_cuda(Join& j) {
  const Var block("block"), thread("thread");
  j.output.gpu_tile(j.element, block, thread, threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  j.joined.compute_at(j.output, thread);
}

void schedule_cuda(Scan& s) {
  const RVar block("block"), thread("thread");
  s.output.update()
      .allow_race_conditions()
      .gpu_tile(s.at.y, block, thread, threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

}  // namespace halation::generators::partials
