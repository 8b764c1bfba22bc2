// Reductions on CUDA. Outputs count through x and y as one, since either may be short.
//
// The output is seen as (thread, row, z), which reaches past its end, where nothing is stored. A
// thread takes several turns and several elements of each at once, to keep enough loads in flight.
#include "generators/reduce/schedule.h"

#include "contract/reduce.h"
#include "schedules/cuda/groups.h"

namespace halation {

using namespace Halide;
using contract::reduce::threads;
using contract::reduce::turns;

namespace {

constexpr struct {
  int across_unroll = 2;
  int along_unroll = 2;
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
  const Fold& fold = pass.fold;
  const Expr last = pass.r.extent - 1;
  const RDom step(0, unroll, 0, last / (lanes * unroll) + 1, "step");
  const Expr r = (step.y * unroll + step.x) * lanes + lane;
  const Fold::State term =
      state_of(pass.term(x, y, at.back(), unsafe_promise_clamped(min(r, last), 0, last)));
  states(at) = fold.identity;
  states(at) = fold.combine(state_of(states(at)),
                            fold.ignores_repeats ? term : select(r <= last, term, fold.identity));
  states.store_in(MemoryType::Register).unroll(at[1]);
  states.update().reorder(at[1], step.x, step.y).unroll(at[1]).unroll(step.x).never_partition_all();
}

Tuple stored_if(const Expr& condition, Tuple words) {
  for (size_t word = 0; word < words.size(); ++word) {
    words[word] = select(condition, words[word], undef(words[word].type()));
  }
  return words;
}

// An output a thread and turn, so that a warp reads neighbouring addresses whether planes or a few
// interleaved channels are folded.
void schedule_across(Reduction& pass) {
  const Var thread("thread"), row("row"), z("z"), block("block"), turn("turn");
  const Expr output = row * threads + thread;
  Func total("total");
  fold_lane(pass, total, {thread, row, z}, output, 0, 1, tuning.across_unroll);
  // Unsigned, or Halide narrows the thread's turns by it, and their states leave the registers.
  const Expr exists = cast<uint32_t>(output) < cast<uint32_t>(output_count(pass));
  pass.output(thread, row, z) =
      stored_if(exists, pass.fold.result(state_of(total(thread, row, z))));

  pass.output.bound(thread, 0, threads)
      .split(row, block, turn, turns, TailStrategy::RoundUp)
      .reorder(turn, thread, block)
      .unroll(turn)
      .gpu_threads(thread)
      .gpu_blocks(block, z)
      .never_partition_all();
  total.compute_at(pass.output, thread).bound_extent(row, turns);
}

// A team of threads an output and turn. A row of the output is a block's, and starts where the one
// before ends.
void schedule_along(Reduction& pass) {
  const Var thread("thread"), turn("turn"), block("block"), z("z");
  const Fold& fold = pass.fold;
  const Expr team_bits = cast<uint32_t>(pass.team_bits);
  const Expr team = 1 << team_bits;
  const Expr teams = (threads * turns) >> team_bits;
  Func lane_states("lane_states");
  fold_lane(pass, lane_states, {thread, turn, block, z},
            block * teams + ((turn * threads + thread) >> team_bits), thread & (team - 1), team,
            tuning.along_unroll);
  const JoinedTeams joined = join_teams({thread, turn, block, z, threads, turns, team, teams},
                                        state_of(lane_states(thread, turn, block, z)),
                                        fold.identity, fold.combine, pass.output);
  pass.output(thread, block, z) = stored_if(
      thread < teams && block * teams + thread < output_count(pass), fold.result(joined.total));

  pass.output.bound(thread, 0, threads)
      .gpu_threads(thread)
      .gpu_blocks(block, z)
      .never_partition_all();
  lane_states.compute_at(joined.shared, thread);
}

}  // namespace

void schedule_cuda(Reduction& pass, FoldLayout layout) {
  if (layout == FoldLayout::across) {
    schedule_across(pass);
  } else {
    schedule_along(pass);
  }
  if (pass.fold.is_plain_without_flags) pass.output.specialize(pass.flags == 0);
}

// The output has at least a block's words.
void schedule_cuda(Grey& g) {
  const Var block("block"), turn("turn"), thread("thread");
  g.output.split(g.word, block, g.word, threads * turns, TailStrategy::ShiftInwards)
      .split(g.word, turn, thread, threads)
      .reorder(turn, thread)
      .unroll(turn)
      .gpu_threads(thread)
      .gpu_blocks(block)
      .never_partition_all();
}

void schedule_cuda(FinishReduction& f) {
  const Var block("block"), thread("thread");
  f.output.gpu_tile(f.i, block, thread, threads, TailStrategy::GuardWithIf).never_partition_all();
}

}  // namespace halation
