// By lines, the planes are the lines. By slices, the first of the outer axes is the recurrence's.
#include <algorithm>

#include "runtime/pipeline/cpu_tiles.h"
#include "runtime/pipeline/step.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

namespace tuned = tuning::pipeline::cpu;

int threads_for(const Launches& launches) {
  return launches.call.launcher()
      .for_work(element_count(launches.result) * tuned::operations_per_element)
      .threads;
}

void run_lines(const Launches& launches) {
  const Launcher& launcher = launches.call.launcher();
  if (launcher.on_cuda())
    return launches.launch(launches.step.cuda_general, {0, narrowed(launches.depth), 0, 0, {}});
  const int threads = launcher.dry_run ? 1 : threads_for(launches);
  const int64_t groups = ceil_div(launches.depth, tuned::lines_in_vector);
  const int64_t tasks = threads == 1 ? 1 : std::min(groups, threads * tuned::tasks_per_thread);
  parallel_for(tasks, threads, [&](int64_t task, int /*worker*/) {
    const Interval own = share_of({0, groups}, tasks, task);
    const int64_t first = own.begin * tuned::lines_in_vector;
    const int64_t count = std::min(own.end * tuned::lines_in_vector, launches.depth) - first;
    launches.launch(launches.step.cpu_general, {narrowed(first), narrowed(count), 0, 0, {}});
  });
}

struct Slices {
  int64_t count, planes;  // in each
  bool is_backward;

  [[nodiscard]] Interval at(int64_t turn) const {
    const int64_t first = (is_backward ? count - 1 - turn : turn) * planes;
    return {first, first + planes};
  }
};

// Where no line reads another, a thread takes its part through every slice and waits for no other.
void run_parts(const Launches& launches, const Slices& slices) {
  const Rectangle& whole = launches.whole;
  const int threads = threads_for(launches);
  const int64_t stacks = std::min<int64_t>(slices.planes, threads);
  const int64_t down = std::min(whole.y.end, ceil_div(threads, stacks));
  const int64_t across =
      std::max(ceil_div(whole.x.end, launches.step.cpu_general.columns),
               std::min(ceil_div(threads, stacks * down), whole.x.end / tuned::min_slice_columns));
  const CpuKernels kernels(launches);
  parallel_for(stacks * down * across, threads, [&](int64_t task, int /*worker*/) {
    const Rectangle part{column_strip(whole.x.end, across, task % across),
                         share_of(whole.y, down, task / across % down)};
    for (int64_t turn = 0; turn < slices.count; ++turn)
      kernels.run(part, share_of(slices.at(turn), stacks, task / across / down), 0);
  });
}

}  // namespace

void run_recurrence(Launches& launches) {
  const Step& step = launches.step;
  if (step.is_by_lines != 0) return run_lines(launches);
  const int64_t count = launches.bindings.extents[step.outer.items[0]];
  const Slices slices{count, launches.depth / count, step.is_backward != 0};
  const Launcher& launcher = launches.call.launcher();
  if (step.is_coupled == 0 && !launcher.on_cuda() && !launcher.dry_run)
    return run_parts(launches, slices);
  for (int64_t turn = 0; turn < (launcher.dry_run ? 1 : count); ++turn) {
    launches.running = slices.at(turn);
    run_map(launches);
  }
}

}  // namespace halation::detail::pipeline
