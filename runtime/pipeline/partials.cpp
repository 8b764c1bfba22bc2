#include "runtime/pipeline/partials.h"

#include "kernels/pipeline_table.h"

namespace halation::detail::pipeline {
namespace {

// The slots that a CUDA thread joins in one pass.
constexpr int64_t slots_per_thread = 32;

// `from` is [planes, slots, width], and `to` is [planes, groups, width].
void join(const Launcher& launcher, int op, const View& from, const View& to) {
  // A Buffer is never empty, even where nothing is read.
  const View source = from.shape[1] > 0 ? from : dense_view(to.data, to.type, {1, 1, 1});
  launcher.run(to.type == HALATION_I64 ? kernels::pipeline_join_i64 : kernels::pipeline_join_f64,
               {op, static_cast<int32_t>(from.shape[1]), static_cast<int32_t>(to.shape[1]),
                buffer_of(source), Buffer(to.data, to.type, {{element_count(to)}})});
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

void scan(const Launcher& launcher, const View& view, int position) {
  const int64_t length = view.shape[position];
  const int64_t width = view.strides[position];
  const View lines =
      dense_view(view.data, view.type, {element_count(view) / (length * width), length, width});
  launcher.run(view.type == HALATION_I64 ? kernels::pipeline_scan_i64 : kernels::pipeline_scan_f64,
               {buffer_of(lines)});
}

}  // namespace halation::detail::pipeline
