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
    launches_.launch(
        kernel,
        {narrowed(planes.begin), narrowed(planes.size()), slot, launches_.copies, {box_of(part)}});
  };
  Rectangle inner = intersection(tile, interior_);
  inner.x = {round_up(inner.x.begin, step.phases), inner.x.end - (inner.x.end % step.phases)};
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

void run_cpu_tiles(const Launches& launches, Slots slots, int count) {
  const Step& step = launches.step;
  const Rectangle& whole = launches.whole;
  if (launches.call.launcher().dry_run) return launches.launch(step.cpu_general, {});
  const int64_t depth = launches.running.size();
  const int64_t across = ceil_div(whole.x.end, step.cpu_general.columns);
  int64_t down = ceil_div(whole.y.end, step.cpu_general.rows);
  if (across * down * depth == 0) return;
  // A map's elements are the same in any tile, so its tall tiles are cut to keep every thread busy.
  const int kind = launches.array.kind;
  if ((kind == HALATION_PROGRAM_MAP || kind == HALATION_PROGRAM_MASK) &&
      step.cpu_interior.rows == 1) {
    const int64_t columns = across * depth;
    down = std::min({round_up(columns * down, count) / columns, whole.y.end,
                     down * tuning::pipeline::cpu::tile_per_halo});
  }
  const int64_t tiles = across * down;
  const int64_t tasks = count * tuning::pipeline::cpu::tasks_per_thread;
  const int64_t stacks = count == 1 ? 1 : std::min(depth, ceil_div(tasks, tiles));

  const CpuKernels kernels(launches);
  const auto run_task = [&](int64_t task, int64_t slot) {
    const int64_t tile = task % tiles;
    kernels.run(
        {column_strip(whole.x.end, across, tile % across), share_of(whole.y, down, tile / across)},
        share_of(launches.running, stacks, task / tiles),
        narrowed(slots == Slots::own ? tile : slot));
  };
  if (slots != Slots::ordered) return parallel_for(stacks * tiles, count, run_task);
  parallel_for(count, std::min(count, launches.threads()), [&](int64_t slot, int /*worker*/) {
    const Interval own = share_of({0, stacks * tiles}, count, slot);
    for (int64_t task = own.begin; task < own.end; ++task) run_task(task, slot);
  });
}

}  // namespace halation::detail::pipeline
