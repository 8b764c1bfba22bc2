// Reductions on CUDA. Outputs count through x and y as one, since either may be short.
//
// The output is seen as (thread, row, z), which reaches past its end, where nothing is stored. A
// thread takes several items and several elements of each at once, to keep enough loads in flight.
#include "generators/reduce/schedule.h"

#include "contract/reduce.h"
#include "schedules/cuda/groups.h"

namespace halation::generators::reduce {

using namespace Halide;
using contract::reduce::items;
using contract::reduce::threads;

namespace {

constexpr struct {
  int outer_unroll = 2;
  int inner_unroll = 2;
} tuning;

Expr output_count(const Reduction& pass) {
  return pass.x.extent * pass.y.extent;
}

// By a multiplication, whose factor the host works out. Neither is negative.
Expr quotient(const Expr& value, const Expr& divisor) {
  const Expr by = cast<uint32_t>(divisor);
  const Expr shift = 32 - count_leading_zeros(by - 1);
  const Expr factor = cast<uint32_t>(((cast<uint64_t>(1) << (31 + shift)) + (by - 1)) / by);
  return cast<int32_t>(mul_shift_right(cast<uint32_t>(value) * 2, factor, 32) >> shift);
}

// Defines `states(at)` as the fold of every `lanes`th element of an output, from `lane` on. The
// first two of `at` are the thread and its turn, and the last is z.
void fold_lane(const Reduction& pass, Func& states, const std::vector<Var>& at, const Expr& output,
               const Expr& lane, const Expr& lanes, int unroll) {
  const Expr flat = min(output, output_count(pass) - 1);
  const Expr row = quotient(flat, pass.x.extent);
  const Expr x = unsafe_promise_clamped(flat - row * pass.x.extent, 0, pass.x.extent - 1);
  const Expr y = unsafe_promise_clamped(row, 0, pass.y.extent - 1);

  // Past the end, the last element is read again: a branch would keep the loads apart.
  const Accumulator& accumulator = pass.accumulator;
  const Expr last = pass.r.extent - 1;
  const RDom step(0, unroll, 0, last / (lanes * unroll) + 1, "step");
  const Expr r = (step.y * unroll + step.x) * lanes + lane;
  const Accumulator::State term =
      state_of(pass.term(x, y, at.back(), unsafe_promise_clamped(min(r, last), 0, last)));
  states(at) = accumulator.identity;
  states(at) = accumulator.combine(
      state_of(states(at)),
      accumulator.ignores_repeats ? term : select(r <= last, term, accumulator.identity));
  states.store_in(MemoryType::Register).unroll(at[1]);
  states.update().reorder(at[1], step.x, step.y).unroll(at[1]).unroll(step.x).never_partition_all();
}

Tuple stored_if(const Expr& condition, Tuple fields) {
  for (size_t field = 0; field < fields.size(); ++field) {
    fields[field] = select(condition, fields[field], undef(fields[field].type()));
  }
  return fields;
}

// An output a thread and turn, so that a warp reads neighbouring addresses whether planes or a few
// interleaved channels are folded.
void schedule_outer(Reduction& pass) {
  const Var thread("thread"), row("row"), z("z"), block("block"), item("turn");
  const Expr output = row * threads + thread;
  Func total("total");
  fold_lane(pass, total, {thread, row, z}, output, 0, 1, tuning.outer_unroll);
  // Unsigned, or Halide narrows the thread's items by it, and their states leave the registers.
  const Expr exists = cast<uint32_t>(output) < cast<uint32_t>(output_count(pass));
  pass.output(thread, row, z) =
      stored_if(exists, pass.accumulator.result(state_of(total(thread, row, z))));

  pass.output.bound(thread, 0, threads)
      .split(row, block, item, items, TailStrategy::RoundUp)
      .reorder(item, thread, block)
      .unroll(item)
      .gpu_threads(thread)
      .gpu_blocks(block, z)
      .never_partition_all();
  total.compute_at(pass.output, thread).bound_extent(row, items);
}

// A thread group of threads an output and turn. A row of the output is a block's, and starts where
// the one before ends.
void schedule_inner(Reduction& pass) {
  const Var thread("thread"), item("turn"), block("block"), z("z");
  const Accumulator& accumulator = pass.accumulator;
  const Expr group_bits = cast<uint32_t>(pass.group_bits);
  const Expr group = 1 << group_bits;
  const Expr groups = (threads * items) >> group_bits;
  Func lane_states("lane_states");
  fold_lane(pass, lane_states, {thread, item, block, z},
            block * groups + ((item * threads + thread) >> group_bits), thread & (group - 1), group,
            tuning.inner_unroll);
  const JoinedGroups joined = join_groups({thread, item, block, z, threads, items, group, groups},
                                          state_of(lane_states(thread, item, block, z)),
                                          accumulator.identity, accumulator.combine, pass.output);
  pass.output(thread, block, z) =
      stored_if(thread < groups && block * groups + thread < output_count(pass),
                accumulator.result(joined.total));

  pass.output.bound(thread, 0, threads)
      .gpu_threads(thread)
      .gpu_blocks(block, z)
      .never_partition_all();
  lane_states.compute_at(joined.shared, thread);
}

}  // namespace

void schedule_cuda(Reduction& pass, Layout layout) {
  if (layout == Layout::outer) {
    schedule_outer(pass);
  } else {
    schedule_inner(pass);
  }
  if (pass.accumulator.is_plain_without_flags) pass.output.specialize(pass.flags == 0);
}

// The output has at least a block's words.
void schedule_cuda(Grey& g) {
  const Var block("block"), item("turn"), thread("thread");
  g.output.split(g.word, block, g.word, threads * items, TailStrategy::ShiftInwards)
      .split(g.word, item, thread, threads)
      .reorder(item, thread)
      .unroll(item)
      .gpu_threads(thread)
      .gpu_blocks(block)
      .never_partition_all();
}

void schedule_cuda(Epilogue& f) {
  const Var block("block"), thread("thread");
  f.output.gpu_tile(f.i, block, thread, threads, TailStrategy::GuardWithIf).never_partition_all();
}

}  // namespace halation::generators::reduce
