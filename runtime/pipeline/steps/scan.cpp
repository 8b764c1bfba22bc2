// The terms are stored as a map's are, and then replaced by their running sums. The CPU does both
// for a few rows at a time, so that the result goes to memory once.
#include <algorithm>

#include "kernels/partials_table.h"
#include "runtime/pipeline/cpu_tiles.h"
#include "runtime/pipeline/step.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

namespace tuned = tuning::pipeline;

// As [planes, the scanned axis, the rest].
View lines_of(const View& terms, int position) {
  const int64_t length = terms.shape[position];
  int64_t width = 1;
  for (int later = position + 1; later < terms.rank; ++later) width *= terms.shape[later];
  return dense_view(terms.data, terms.type,
                    {element_count(terms) / (length * width), length, width});
}

// `image` is [planes, rows, columns]. `produce` is given each part just before it is summed.
template <class Produce>
void scan_on_cpu(const Launches& launches, const View& image, bool down, bool along,
                 const Produce& produce) {
  const Launcher launcher = launches.call.launcher();
  if (launcher.dry_run) return;
  const int64_t height = image.shape[1], width = image.shape[2];
  const int64_t strips = along ? 1 : ceil_div(width, tuned::cpu::scan_columns);
  const int64_t rows =
      tuned::cpu::scan_rows * std::max<int64_t>(tuned::cpu::scan_columns / width, 1);
  const int64_t bands = down ? 1 : ceil_div(height, rows);
  const auto size = static_cast<int64_t>(halation_type_size(image.type));
  parallel_for(image.shape[0] * strips * bands, launches.threads(),
               [&](int64_t task, int /*worker*/) {
                 const int64_t plane = task / (strips * bands);
                 const Interval x = column_strip(width, strips, task % strips);
                 const auto part = [&](int64_t top, int64_t end) {
                   char* const first = static_cast<char*>(image.data) +
                                       (size * ((((plane * height) + top) * width) + x.begin));
                   return Buffer(first, image.type, {{x.size()}, {end - top, width}});
                 };
                 const int64_t first = down ? 0 : task % bands * rows;
                 for (int64_t top = first; top < (down ? height : first + 1); top += rows) {
                   const int64_t end = std::min(top + rows, height);
                   produce(Rectangle{x, {top, end}}, plane);
                   if (along) {
                     launcher.run(kernels::ScanAlong::find({.type = image.type}),
                                  {.terms = part(top, end), .output = part(top, end)});
                   }
                   if (down) {
                     launcher.run(kernels::ScanDown::find({.type = image.type}),
                                  {.output = part(std::max<int64_t>(top - 1, 0), end)});
                   }
                 }
               });
}

}  // namespace

// The totals of short segments are scanned in the same way, and give each its start. Few
// short lines take a block each, which spares those launches.
void scan_on_cuda(Call& call, const View& lines) {
  const int64_t segments = ceil_div(lines.shape[1], tuned::cuda::scan_segment);
  const bool are_few =
      lines.shape[0] * lines.shape[2] <= tuned::cuda::max_block_lines &&
      (lines.shape[2] == 1 || element_count(lines) <= tuned::cuda::max_block_terms);
  if (are_few && segments > 1 && segments <= tuned::cuda::block_threads) {
    return call.launcher().run(kernels::ScanLines::find({.type = lines.type}),
                               {.terms = buffer_of(lines), .output = buffer_of(lines)});
  }
  View totals = lines;
  if (segments > 1) {
    totals = call.scratch(lines.type, {lines.shape[0], segments, lines.shape[2]});
    call.launcher().run(kernels::SegmentTotals::find({.type = lines.type}),
                        {.terms = buffer_of(lines),
                         .output = Buffer(totals.data, totals.type, {{element_count(totals)}})});
    scan_on_cuda(call, totals);
  }
  call.launcher().run(
      kernels::ScanSegments::find({.type = lines.type}),
      {.terms = buffer_of(lines), .totals = buffer_of(totals), .output = buffer_of(lines)});
}

void run_scan(Launches& launches) {
  const Step& step = launches.step;
  const View& terms = launches.result;
  const auto scans = [&](int axis) {
    return std::ranges::any_of(each(step.scanned), [&](int position) {
      return launches.array.axes.items[position] == axis;
    });
  };
  const auto own_axes = each(launches.array.axes);
  const bool is_image = terms.rank >= 2 && own_axes[terms.rank - 1] == step.x &&
                        own_axes[terms.rank - 2] == step.y &&
                        step.scanned.items[0] >= terms.rank - 2;
  const Launcher& launcher = launches.call.launcher();
  if (is_image && !launcher.on_cuda() && !launcher.dry_run) {
    const CpuKernels kernels(launches);
    return scan_on_cpu(
        launches, lines_of(terms, terms.rank - 2), scans(step.y), scans(step.x),
        [&](const Rectangle& part, int64_t plane) { kernels.run(part, {plane, plane + 1}, 0); });
  }
  run_map(launches);
  for (const int position : each(step.scanned)) {
    const View lines = lines_of(terms, position);
    const bool along = lines.shape[2] == 1;
    if (launcher.on_cuda()) {
      launches.call.with_reusable_scratch([&] { scan_on_cuda(launches.call, lines); });
    } else {
      scan_on_cpu(
          launches,
          along ? dense_view(lines.data, lines.type, {1, lines.shape[0], lines.shape[1]}) : lines,
          !along, along, [](const Rectangle& /*part*/, int64_t /*plane*/) {});
    }
  }
}

}  // namespace halation::detail::pipeline
