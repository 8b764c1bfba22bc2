// Threshold-count on CUDA. A block counts one group in shared memory, then adds it to the totals.
// Both use integer atomics, whose order does not change the result.
#include "schedules/count.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int threads = 256;
  int unroll = 4;  // events that a thread has in flight
  int smallest_group = 1 << 14;
  int events_per_bin = 16;  // a group grows with the bins, which it must zero and add up
} tuning;

}  // namespace

Expr cuda_group_size(const Expr& events, const Expr& bins) {
  const int round = tuning.threads * tuning.unroll;
  const Expr wanted = min(events, max(tuning.smallest_group, bins * tuning.events_per_bin));
  return (wanted + round - 1) / round * round;
}

void schedule_cuda(Bins& b) {
  const Var rest("rest"), thread("thread");
  const RVar step("step"), turn("turn"), owner("owner");
  b.totals.update()
      .atomic()
      .split(b.cell.x, step, owner, tuning.threads, TailStrategy::GuardWithIf)
      .reorder(step, owner, b.cell.y)
      .gpu_threads(owner)
      .gpu_blocks(b.cell.y)
      .never_partition_all();
  b.group_counts.compute_at(b.totals, b.cell.y)
      .store_in(MemoryType::GPUShared)
      .split(b.bin, rest, thread, tuning.threads, TailStrategy::GuardWithIf)
      .reorder(rest, thread)
      .gpu_threads(thread)
      .never_partition_all();
  b.group_counts.update()
      .atomic()
      .split(b.member, step, turn, tuning.threads * tuning.unroll, TailStrategy::GuardWithIf)
      .split(turn, turn, owner, tuning.threads)
      .reorder(turn, step, owner)
      .unroll(turn)
      .gpu_threads(owner)
      .never_partition_all();
  // Inlined, the slot would be two expressions, and the atomic add a compare-and-swap loop.
  b.slot.compute_at(b.group_counts, turn);
}

void schedule_cuda(Mask& m) {
  const Var block("block"), thread("thread");
  m.output.gpu_tile(m.event, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

void schedule_cuda(Total& t) {
  const Var thread("thread");
  const RVar block("block"), one("one"), step("step"), turn("turn"), owner("owner");
  t.total.update().atomic().split(t.groups, block, one, 1).gpu_blocks(block).gpu_threads(one);
  Func partial =
      t.group_count.update()
          .split(t.member, step, turn, tuning.threads * tuning.unroll, TailStrategy::GuardWithIf)
          .split(turn, turn, owner, tuning.threads)
          .rfactor(owner, thread);
  t.group_count.compute_at(t.total, block).store_in(MemoryType::GPUShared).gpu_threads(t.group);
  t.group_count.update().atomic().gpu_threads(owner);
  partial.compute_at(t.group_count, owner).update().unroll(turn).never_partition_all();
}

}  // namespace halation
