#include "runtime/pipeline/partials.h"

#include "kernels/partials_table.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

using tuning::pipeline::cuda::slots_per_thread;

// `from` is [planes, slots, width], and `to` is [planes, groups, width].
void join(const Launcher& launcher, int op, const View& from, const View& to) {
  // A Buffer is never empty, even where nothing is read.
  const View source = from.shape[1] > 0 ? from : dense_view(to.data, to.type, {1, 1, 1});
  launcher.run(kernels::Join::find({.type = to.type}),
               {.op = op,
                .slots = from.shape[1],
                .groups = to.shape[1],
                .partials = buffer_of(source),
                .output = Buffer(to.data, to.type, {{element_count(to)}})});
}

}  // namespace

void clear_partials(Call& call, int op, const View& partials) {
  const int64_t count = element_count(partials);
  if (count == 0) return;
  join(call.launcher(), op, dense_view(partials.data, partials.type, {1, 0, 1}),
       dense_view(partials.data, partials.type, {1, count, 1}));
}

void join_partials(Call& call, int op, const View& partials, const View& result) {
  const int64_t width = partials.shape[2];
  const int64_t planes = element_count(result) / width;
  View from = dense_view(partials.data, partials.type,
                         {planes, element_count(partials) / element_count(result), width});
  while (call.launcher().on_cuda() && from.shape[1] > slots_per_thread) {
    const View to =
        call.scratch(from.type, {planes, ceil_div(from.shape[1], slots_per_thread), width});
    join(call.launcher(), op, from, to);
    from = to;
  }
  join(call.launcher(), op, from, dense_view(result.data, result.type, {planes, 1, width}));
}

}  // namespace halation::detail::pipeline
