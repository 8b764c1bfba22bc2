// addmv on CUDA. Rows count along the grid's first axis, because the other two stop at 65,535.
#include "schedules/addmv.h"

#include "runtime/core/kernel_contract.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int threads = 512;
  int second_step = 16;  // threads that add up the block's sums before one thread adds theirs
  int aligned_unroll = 2;
  int unroll = 4;  // loads that a thread has in flight
} tuning;

// A block a row. Each thread sums every 512th word, and the sums meet in shared memory.
void schedule_rows(SlabProducts& p, int words_per_load, int unroll) {
  const Var one("one"), thread("thread"), lane("lane"), adder("adder");
  const RVar step("step"), owner("owner"), word("word"), turn("turn"), share("share");
  // Fusing the two would hide that a block has one row, and the sums would go to global memory.
  p.output.split(p.row, p.row, one, 1).gpu_blocks(p.row, p.slab).gpu_threads(one);
  p.dot.compute_at(p.output, one);

  Func lane_sums = p.dot.update()
                       .split(p.column, step, word, words_per_load, TailStrategy::GuardWithIf)
                       .split(step, step, owner, tuning.threads, TailStrategy::GuardWithIf)
                       .rfactor({{word, lane}, {owner, thread}});
  Func thread_sums = p.dot.update().rfactor(owner, thread);
  Func adder_sums =
      p.dot.update().split(owner, turn, share, tuning.second_step).rfactor(share, adder);

  const auto share_in_block = [&](Func sums, const Var& threads) {
    sums.in().compute_at(p.output, p.row).store_in(MemoryType::GPUShared).gpu_threads(threads);
    sums.compute_at(sums.in(), threads);
  };
  share_in_block(thread_sums, thread);
  share_in_block(adder_sums, adder);
  thread_sums.update().unroll(word);
  adder_sums.update().unroll(turn);
  p.dot.update().unroll(share);

  lane_sums.compute_at(thread_sums.in(), thread).reorder_storage(lane, thread, p.row, p.slab);
  Stage add =
      lane_sums.update().reorder(lane, step).unroll(step, unroll, TailStrategy::GuardWithIf);
  if (words_per_load > 1) {
    lane_sums.vectorize(lane);
    add.vectorize(lane);
  }
}

// A thread a row, so that a warp reads neighbouring values of one column.
void schedule_columns(SlabProducts& p) {
  const Var block("block"), thread("thread");
  p.output.fuse(p.row, p.slab, block)
      .gpu_tile(block, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  p.dot.compute_at(p.output, thread)
      .update()
      .unroll(p.column, tuning.unroll, TailStrategy::GuardWithIf);
}

}  // namespace

void schedule_cuda(SlabProducts& p, MatrixLayout layout) {
  if (layout == MatrixLayout::columns) {
    schedule_columns(p);
  } else if (layout == MatrixLayout::aligned_rows) {
    schedule_rows(p, contract::quad, tuning.aligned_unroll);
  } else {
    schedule_rows(p, 1, tuning.unroll);
  }
}

// The output may be `self`, so no row may be computed twice: the tail is guarded.
void schedule_cuda(Finish& f) {
  const Var block("block"), thread("thread");
  f.output.gpu_tile(f.row, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  f.total.compute_at(f.output, thread)
      .update()
      .unroll(f.slab, tuning.unroll, TailStrategy::GuardWithIf);
}

}  // namespace halation
