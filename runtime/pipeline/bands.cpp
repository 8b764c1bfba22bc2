#include "runtime/pipeline/bands.h"

#include <algorithm>

#include "runtime/pipeline/cpu_tiles.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {

void run_in_bands(Call& call, const Bindings& bindings, const Step& first, const Step& second) {
  namespace tuned = tuning::pipeline::cpu;
  const int id = first.writes.items[0];
  const Array& array = bindings.plan.arrays.items[id];
  const View whole = shape_of(array, bindings.extents);
  const Launches all(call, bindings, second);
  if (element_count(all.result) == 0) return;
  const int threads =
      std::max(all.threads(), call.launcher().for_work(element_count(whole)).threads);

  Extents of_band = bindings.extents;
  for (const int axis : each(first.outer)) of_band[axis] = 1;
  of_band[first.y] = tuned::plain_rows;
  const auto size = static_cast<int64_t>(halation_type_size(whole.type));
  const int64_t least = std::max<int64_t>(element_count(shape_of(array, of_band)) * size, 1);
  const int64_t height = all.whole.y.end;
  const int64_t rows = of_band[first.y] =
      std::min(height, tuned::plain_rows * std::max<int64_t>(tuned::band_bytes / least, 1));
  std::vector<View> bands;
  bands.reserve(threads);
  for (int worker = 0; worker < threads; ++worker)
    bands.push_back(scratch_for(call, bindings.plan, array, of_band));

  const int64_t down = ceil_div(height, rows);
  const auto run_band = [&](int64_t task, int worker) {
    const int64_t top = task % down * rows, plane = task / down;
    // The band is the whole array, as far as its own rows go.
    std::vector<View> views = bindings.views;
    View& view = views[id] = bands[worker];
    for (int position = 0; const int axis : each(array.axes)) {
      if (axis == first.y) view.data = element_at(view, -top * view.strides[position]);
      if (std::ranges::count(each(first.outer), axis) > 0) view.strides[position] = 0;
      view.shape[position] = whole.shape[position];
      ++position;
    }
    const Bindings own{bindings.plan, bindings.extents, views, bindings.params};
    for (const Step* step : {&first, &second}) {
      const Launches launches(call, own, *step);
      if (call.launcher().dry_run) {
        launches.launch(step->cpu_general, {});
        continue;
      }
      const CpuKernels kernels(launches);
      const int64_t width = launches.whole.x.end,
                    across = ceil_div(width, step->cpu_general.columns);
      for (int64_t strip = 0; strip < across; ++strip) {
        kernels.run({column_strip(width, across, strip), {top, std::min(top + rows, height)}},
                    {plane, plane + 1}, 0);
      }
    }
  };
  call.launcher().dry_run ? run_band(0, 0) : parallel_for(down * all.depth, threads, run_band);
}

}  // namespace halation::detail::pipeline
