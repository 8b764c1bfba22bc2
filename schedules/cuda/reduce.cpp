// Reductions on CUDA. Blocks count along one grid axis, because the other two stop at 65,535.
#include "schedules/reduce.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int threads = 256;
  int outputs_per_thread = 4;  // of a few channels: keeps enough loads in flight
  int unroll = 8;              // of a longer sum, for the same reason
  int lanes = 32;              // along: threads that share an output
  int outputs_per_block = 8;   // along
} tuning;

// An output a thread, so that a warp reads neighbouring addresses whether planes or a few
// interleaved channels are summed.
void schedule_across(Sum& s) {
  const Var block("block"), thread("thread"), turn("turn"), one("one");
  const Expr length = s.input.dim(3).extent();
  const int span = tuning.threads * tuning.outputs_per_thread;

  for (const int channels : {2, 3, 4}) {
    const Expr few = length == channels && s.output.output_buffer().width() >= span;
    s.output.specialize(few)
        .split(s.x, block, s.x, span, TailStrategy::ShiftInwards)
        .split(s.x, turn, thread, tuning.threads)
        .split(turn, turn, one, 1)
        .reorder(one, turn, thread)
        .unroll(turn)
        .fuse(block, s.y, block)
        .fuse(block, s.z, block)
        .gpu_threads(thread)
        .gpu_blocks(block)
        .never_partition_all();
    s.total.update().specialize(length == channels).unroll(s.r);
  }
  s.output.split(s.x, s.x, one, 1)
      .fuse(s.x, s.y, s.x)
      .fuse(s.x, s.z, s.x)
      .gpu_tile(s.x, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  s.total.compute_at(s.output, one);
  s.total.update().unroll(s.r, tuning.unroll, TailStrategy::GuardWithIf);
}

// A warp an output: each lane sums every 32nd value, and one thread adds the lanes' sums.
void schedule_along(Sum& s) {
  const Var block("block"), thread("thread"), lane("lane");
  const RVar step("step"), within("within");
  s.output.split(s.x, block, thread, tuning.outputs_per_block, TailStrategy::GuardWithIf)
      .fuse(block, s.y, block)
      .fuse(block, s.z, block)
      .gpu_threads(thread)
      .gpu_blocks(block)
      .never_partition_all();
  s.total.compute_at(s.output, thread);

  Func partial = s.total.update()
                     .split(s.r, step, within, tuning.lanes, TailStrategy::GuardWithIf)
                     .rfactor(within, lane);
  partial.in()
      .compute_at(s.output, block)
      .store_in(MemoryType::GPUShared)
      .bound_storage(s.x, tuning.outputs_per_block)
      .reorder(lane, s.x)
      .reorder_storage(lane, s.x, s.y, s.z)
      .gpu_threads(lane, s.x);
  partial.compute_at(partial.in(), lane)
      .update()
      .unroll(step, tuning.unroll, TailStrategy::GuardWithIf);
}

}  // namespace

void schedule_cuda(Sum& s, SumLayout layout) {
  if (layout == SumLayout::across) {
    schedule_across(s);
  } else {
    schedule_along(s);
  }
}

}  // namespace halation
