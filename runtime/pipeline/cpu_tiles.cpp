#include "runtime/pipeline/cpu_tiles.h"

#include <algorithm>

#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {

using contract::pipeline::cpu_columns;

CpuKernels::CpuKernels(const Launches& launches) : launches_(launches) {
  const bool has_interior = is_compiled(launches.step.cpu_interior) &&
                            launches.all_streamed(has_dense_rows) &&
                            (launches.array.interleaved == 0 || launches.all_short());
  if (has_interior) interior_ = interior_of(launches.step, launches.bindings.extents, 1);
}

void CpuKernels::run(const Rectangle& tile, const Interval& planes, int32_t slot) const {
  const Step& step = launches_.step;
  const auto run_part = [&](const halation_program_kernel& kernel, const Rectangle& part) {
    if (part.empty()) return;
    launches_.launch(kernel,
                     {narrowed(planes.begin), narrowed(planes.size()), slot, 1, {box_of(part)}});
  };
  Rectangle inner = intersection(tile, interior_);
  if (inner.x.size() < step.cpu_interior.columns || inner.y.size() < step.cpu_interior.rows)
    inner = {};
  run_part(step.cpu_interior, inner);
  for (const Rectangle& part : border_of(tile, inner)) run_part(step.cpu_general, part);
}

Interval column_strip(int64_t width, int64_t strips, int64_t strip) {
  const auto start = [&](int64_t own) {
    return own == strips ? width : width * own / strips / cpu_columns * cpu_columns;
  };
  return {start(strip), start(strip + 1)};
}

int64_t cpu_tile_count(const Launches& launches) {
  const halation_program_kernel& kernel = launches.step.cpu_general;
  return ceil_div(launches.whole.x.end, kernel.columns) *
         ceil_div(launches.whole.y.end, kernel.rows);
}

void run_cpu_tiles(const Launches& launches, Slots slots, int threads) {
  const Step& step = launches.step;
  const Rectangle& whole = launches.whole;
  if (launches.call.launcher().dry_run) return launches.launch(step.cpu_general, {});
  const int64_t across = ceil_div(whole.x.end, step.cpu_general.columns);
  int64_t down = ceil_div(whole.y.end, step.cpu_general.rows);
  if (across * down * launches.depth == 0) return;
  // A map's elements are the same in any tile, so its tall tiles are cut to keep every thread busy.
  if (launches.array.kind == HALATION_PROGRAM_MAP && step.cpu_interior.rows == 1) {
    const int64_t columns = across * launches.depth;
    down = std::min({round_up(columns * down, threads) / columns, whole.y.end,
                     down * tuning::pipeline::cpu::tile_per_halo});
  }
  const int64_t tiles = across * down;
  const int64_t tasks = threads * tuning::pipeline::cpu::tasks_per_thread;
  const int64_t stacks = threads == 1 ? 1 : std::min(launches.depth, ceil_div(tasks, tiles));
  const auto part = [](int64_t length, int64_t parts, int64_t own) {
    return Interval{length * own / parts, length * (own + 1) / parts};
  };

  const CpuKernels kernels(launches);
  parallel_for(stacks * tiles, threads, [&](int64_t task, int worker) {
    const int64_t tile = task % tiles;
    kernels.run(
        {column_strip(whole.x.end, across, tile % across), part(whole.y.end, down, tile / across)},
        part(launches.depth, stacks, task / tiles),
        slots == Slots::shared ? worker : narrowed(tile));
  });
}

}  // namespace halation::detail::pipeline
