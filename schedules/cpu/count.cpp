// Threshold-count on the CPU. A task counts one group in bins of its own. It finds a batch of slots
// with vector code first, so that the lookups in the area, which miss the cache, overlap.
#include "schedules/count.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int batch = 256;
  int largest_group = 1 << 16;
  int unroll = 4;
} tuning;

}  // namespace

Expr cpu_group_size(const Expr& events) {
  return min((events + tuning.batch - 1) / tuning.batch, tuning.largest_group / tuning.batch) *
         tuning.batch;
}

void schedule_cpu(Bins& b, const Target& target) {
  const RVar batch("batch"), within("within");
  const int lanes = target.natural_vector_size<int32_t>();
  // Each group's bins are zeroed by the task that fills them, so that they start in its cache.
  b.group_counts.in().compute_root().parallel(b.group).vectorize(b.bin, lanes,
                                                                 TailStrategy::GuardWithIf);
  b.group_counts.compute_at(b.group_counts.in(), b.group)
      .store_in(MemoryType::Stack)
      .vectorize(b.bin, lanes, TailStrategy::RoundUp);
  b.group_counts.update()
      .split(b.member, batch, within, tuning.batch, TailStrategy::GuardWithIf)
      .unroll(within, tuning.unroll);
  b.slot.compute_at(b.group_counts, batch)
      .bound_extent(b.event, tuning.batch)
      .vectorize(b.event, lanes);
  b.totals.update().vectorize(b.cell.x, lanes, TailStrategy::GuardWithIf);
}

void schedule_cpu(Mask& m, const Target& /*target*/) {
  m.output.parallel(m.event, tuning.largest_group, TailStrategy::GuardWithIf);
}

void schedule_cpu(Total& t, const Target& target) {
  const Var lane("lane");
  const RVar step("step"), within("within");
  const int lanes = target.natural_vector_size<uint8_t>();
  Func partial = t.group_count.update()
                     .split(t.member, step, within, lanes, TailStrategy::GuardWithIf)
                     .rfactor(within, lane);
  t.group_count.in().compute_root().parallel(t.group).never_partition_all();
  t.group_count.compute_at(t.group_count.in(), t.group).update().atomic().vectorize(within);
  partial.compute_at(t.group_count.in(), t.group).vectorize(lane);
  partial.update().reorder(lane, step).vectorize(lane);
  t.total.update().unscheduled();
}

}  // namespace halation
