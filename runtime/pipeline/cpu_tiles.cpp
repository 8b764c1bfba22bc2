// On the CPU, a task is a tile: the interior's kernel takes what it can of it, and the general one
// the rest. The tiles depend on the shape alone, so that floats add up alike on any number of
// threads.
#include "runtime/pipeline/launches.h"
#include "runtime/platform/thread_pool.h"

namespace halation::detail::pipeline {

using contract::pipeline::cpu_columns;

int64_t cpu_tile_count(const Launches& launches) {
  const halation_program_kernel& kernel = launches.step.cpu_general;
  return ceil_div(launches.whole.x.end, kernel.columns) *
         ceil_div(launches.whole.y.end, kernel.rows);
}

void run_cpu_tiles(const Launches& launches, Slots slots, int threads) {
  const Step& step = launches.step;
  const Rectangle& whole = launches.whole;
  if (launches.call.launcher().dry_run) return launches.launch(step.cpu_general, {});
  const bool has_interior = is_compiled(step.cpu_interior) &&
                            launches.all_streamed(has_dense_rows) &&
                            (launches.array.interleaved == 0 || launches.all_short());
  const Rectangle interior =
      has_interior ? interior_of(step, launches.bindings.extents, 1) : Rectangle{};
  const int64_t across = ceil_div(whole.x.end, step.cpu_general.columns);
  const int64_t rows = step.cpu_general.rows;
  const int64_t tiles = cpu_tile_count(launches);

  const auto column_start = [&](int64_t column) {
    return column == across ? whole.x.end
                            : whole.x.end * column / across / cpu_columns * cpu_columns;
  };
  parallel_for(launches.depth * tiles, threads, [&](int64_t task, int worker) {
    const int64_t column = task % tiles % across;
    const int64_t top = task % tiles / across * rows;
    const Rectangle tile{{column_start(column), column_start(column + 1)},
                         {top, std::min(top + rows, whole.y.end)}};
    const auto run_part = [&](const halation_program_kernel& kernel, const Rectangle& part) {
      if (part.empty()) return;
      launches.launch(kernel, {narrowed(task / tiles),
                               1,
                               slots == Slots::shared ? worker : narrowed(task % tiles),
                               1,
                               {box_of(part)}});
    };
    Rectangle inner = intersection(tile, interior);
    if (inner.x.size() < cpu_columns) inner = {};
    run_part(step.cpu_interior, inner);
    for (const Rectangle& part : border_of(tile, inner)) run_part(step.cpu_general, part);
  });
}

}  // namespace halation::detail::pipeline
