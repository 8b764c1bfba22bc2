// Reductions on CUDA. A lane is a thread. It works on several outputs, and takes several elements
// of each at once, to keep enough loads in flight.
#include "schedules/tuning/reduce.h"

#include "contract/reduce.h"
#include "generators/reduce/schedule.h"
#include "schedules/cuda/groups.h"

namespace halation::generators::reduce {

using namespace Halide;

namespace {

namespace tuned = tuning::reduce::cuda;

void keep_in_registers(Strided& s) {
  s.states.store_in(MemoryType::Register).unroll(s.item);
  s.states.update()
      .reorder(s.item, s.iteration.x, s.iteration.y)
      .unroll(s.item)
      .unroll(s.iteration.x)
      .never_partition_all();
}

void specialize_flags(Bracketing& a) {
  if (a.pass.accumulator.is_plain_without_flags) a.output.specialize(a.pass.flags == 0);
}

bool ranks_by_position(AccumulatorKind kind) {
  return kind == AccumulatorKind::argmax_by_position || kind == AccumulatorKind::locate;
}

// Whether a thread's loads and states fit few registers.
bool is_light(const Bracketing& a) {
  return a.pass.in_word() == 1 &&
         (a.pass.element.bits() <= 32 || a.pass.accumulator.identity.size() == 1);
}

}  // namespace

// A warp reads neighbouring addresses, whether planes or a few interleaved channels are reduced.
void schedule_cuda(InTiles& a, AccumulatorKind kind) {
  const Var block("block"), own("own");
  a.output.bound(a.lane, 0, a.shape.lanes)
      .split(a.item, block, own, a.shape.items, TailStrategy::RoundUp)
      .reorder(own, a.lane, block)
      .unroll(own)
      .gpu_threads(a.lane)
      .gpu_blocks(block, a.z)
      .never_partition_all();
  keep_in_registers(a);
  a.states.compute_at(a.output, a.lane).bound_extent(a.item, a.shape.items);
  specialize_flags(a);
  if (ranks_by_position(kind) && is_light(a)) cap_registers(tuned::outer_argmax_registers);
}

void schedule_cuda(InWords& a) {
  const Var block("block"), own("own"), thread("thread");
  a.output.split(a.x, a.x, own, a.pass.in_word(), TailStrategy::RoundUp)
      .split(a.x, block, thread, tuned::threads, TailStrategy::GuardWithIf)
      .unroll(own)
      .gpu_threads(thread)
      .gpu_blocks(block, a.y, a.z)
      .never_partition_all();
  keep_in_registers(a);
  a.states.compute_at(a.output, thread).bound(a.item, 0, a.pass.in_word()).bound_extent(a.lane, 1);
  specialize_flags(a);
}

void schedule_cuda(InGroups& a, AccumulatorKind kind) {
  schedule_thread_groups(a.joined, a.output);
  keep_in_registers(a);
  a.states.compute_at(a.joined.states, a.lane);
  specialize_flags(a);
  if (is_light(a) && (kind == AccumulatorKind::sum || kind == AccumulatorKind::whole_sum ||
                      kind == AccumulatorKind::extreme || ranks_by_position(kind))) {
    cap_registers(tuned::inner_registers);
  }
}

// The output has at least a block's words.
void schedule_cuda(Grey& g, const Pipeline& /*pipeline*/) {
  const Var block("block"), item("item"), thread("thread");
  g.output.split(g.word, block, g.word, tuned::threads * tuned::items, TailStrategy::ShiftInwards)
      .split(g.word, item, thread, tuned::threads)
      .reorder(item, thread)
      .unroll(item)
      .gpu_threads(thread)
      .gpu_blocks(block)
      .never_partition_all();
}

void schedule_cuda(Epilogue& f) {
  const Var block("block"), thread("thread");
  f.output.gpu_tile(f.i, block, thread, tuned::threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  f.output.specialize(f.settings.result == static_cast<int>(contract::reduce::Result::real));
}

}  // namespace halation::generators::reduce
