#include "runtime/core/positions.h"

#include "contract/count.h"
#include "kernels/positions_table.h"
#include "runtime/core/view.h"
#include "schedules/tuning/runtime.h"

namespace halation::detail {
namespace {

using contract::count::position_batch;
using tuning::runtime::cuda::position_parts;

Buffer line_of(const void* first, int type, int64_t length) {
  return {first, type, {{length}}};
}

}  // namespace

int64_t position_counts(const Launcher& launcher, int64_t bytes) {
  constexpr int group = contract::count::run_events * position_parts * position_parts;
  return launcher.on_cuda() ? ceil_div(bytes, group) : (bytes / position_batch) + 1;
}

int64_t position_room(int64_t bytes) {
  return bytes + position_batch;
}

int64_t find_positions(const Launcher& launcher, const Buffer& mask, int64_t first, void* counts,
                       void* positions) {
  const int64_t bytes = mask.dimensions[0].extent, words = bytes / position_batch;
  launcher.run(kernels::SerialPositions::find({}),
               {.first = first,
                .mask = line_of(mask.data, HALATION_U64, words),
                .starts = line_of(counts, HALATION_I32, position_counts(launcher, bytes)),
                .output = line_of(positions, HALATION_I32, position_room(bytes))});
  return launcher.dry_run ? 0 : static_cast<const int32_t*>(counts)[words];
}

void launch_positions(const Launcher& launcher, const Buffer& mask, void* counts, void* span,
                      const Buffer& positions) {
  const int64_t bytes = mask.dimensions[0].extent;
  launcher.run(kernels::GroupedPositions::find({}),
               {.room = positions.dimensions[0].extent,
                .mask = line_of(mask.data, HALATION_U64, bytes / position_batch),
                .counts = line_of(counts, HALATION_I32, position_counts(launcher, bytes)),
                .span_out = line_of(span, HALATION_I64, 2),
                .output = positions});
}

}  // namespace halation::detail
