// Threshold-count on CUDA. A block counts a group in shared memory, then adds it to the totals.
// Both use integer atomics, whose order does not change the result.
#include "generators/count/schedule.h"

#include "schedules/cuda/shared_memory.h"
#include "schedules/tuning/count.h"
#include "schedules/typed.h"

namespace halation::generators::count {

using namespace Halide;

namespace {

namespace tuned = tuning::count::cuda;

// The block's threads take the elements in turn.
Stage share_out(Stage stage, const VarOrRVar& elements, int threads) {
  const VarOrRVar rest("rest", elements.is_rvar), thread("thread", elements.is_rvar);
  return stage.split(elements, rest, thread, threads, TailStrategy::GuardWithIf)
      .reorder(rest, thread)
      .gpu_threads(thread)
      .never_partition_all();
}

// An inlined index would be two expressions, and its atomic add a compare-and-swap loop. So each is
// staged.
LoopLevel schedule_groups(GroupedBins& b, int threads) {
  const LoopLevel block(b.totals, b.cell.y);
  share_out(b.totals.update().atomic(), b.cell.x, threads).gpu_blocks(b.cell.y);
  b.target.compute_at(b.totals, RVar("rest"));
  share_out(in_shared_memory(b.group_counts, block), b.own_bin, threads);
  b.group_counts.update().atomic().unroll(b.member.x).gpu_threads(b.member.z).never_partition_all();
  // All of a tile's loads come before its first atomic.
  b.slot.compute_at(b.group_counts, b.member.y).unroll(b.item);
  return block;
}

// Left to itself, NVIDIA's assembler waits for one event's fields before it asks for the next's.
void stage_bitmap(BitmapSelection& s, const LoopLevel& block, const LoopLevel& tile) {
  share_out(in_shared_memory(s.sides, block), s.word, tuned::bitmap_threads);
  s.fields.compute_at(tile).unroll(s.tiling.item);
  s.threshold.compute_at(tile).unroll(s.tiling.item);
  cap_registers(tuned::bitmap_registers);
}

}  // namespace

// One event a thread: for structs, more were slower.
void schedule_cuda(EventSelection& s) {
  const Var block("block"), thread("thread");
  s.selected.gpu_tile(s.event, block, thread, tuned::threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  specialize_types(s.selected, {s.inputs.x, s.inputs.value, s.inputs.area});
}

void schedule_cuda(ValueSelection& s) {
  const Var block("block"), thread("thread"), item("item");
  const int span = tuned::threads * tuned::items * (s.type.bytes() == 1 ? 2 : 1);
  s.selected.specialize(s.selected.output_buffer().width() >= span)
      .split(s.event, block, s.event, span, TailStrategy::ShiftInwards)
      .split(s.event, item, thread, tuned::threads)
      .reorder(item, thread)
      .unroll(item)
      .gpu_threads(thread)
      .gpu_blocks(block)
      .never_partition_all()
      .specialize(s.has_map);
  s.selected.gpu_tile(s.event, block, thread, tuned::threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

void schedule_cuda(GroupedBins& b) {
  schedule_groups(b, tuned::threads);
  if (b.events.defined()) {
    const RVar block("block"), thread("event");
    b.totals.update(1)
        .atomic()
        .gpu_tile(b.events.x, block, thread, tuned::threads, TailStrategy::GuardWithIf)
        .never_partition_all();
    b.far_bin.compute_at(b.totals, thread);
  }
  for (int update = 0; update < b.totals.num_update_definitions(); ++update) {
    specialize_types(b.totals.update(update), {b.binning.attribute});
  }
}

// Each block finds the pivot for itself.
void schedule_cuda(Bitmap& s) {
  const Var block("block"), thread("thread");
  s.output.gpu_tile(s.word, block, thread, tuned::bitmap_making_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  const LoopLevel at(s.output, block);
  in_shared_memory(s.key, at).gpu_threads(s.sample);
  in_shared_memory(s.rank, at).gpu_threads(s.sample);
  s.rank.update().gpu_threads(s.sample).unroll(s.others);
  s.pivot.compute_at(s.output, thread).update().unroll(s.samples);
  s.sides.compute_at(s.output, thread).update().unroll(s.bit);
}

// Where the last tile moves inwards, two threads store the same byte.
void schedule_cuda(BitmapMask& m, BitmapSelection& s) {
  m.mask.update()
      .allow_race_conditions()
      .unroll(m.events.x)
      .gpu_threads(m.events.z)
      .gpu_blocks(m.events.w)
      .never_partition_all();
  stage_bitmap(s, {m.mask, m.events.w}, {m.mask, m.events.y});
}

void schedule_cuda(GroupedBins& b, BitmapSelection& s) {
  stage_bitmap(s, schedule_groups(b, tuned::bitmap_threads), {b.group_counts, b.member.y});
}

// A block takes a tile as wide as a warp's loads.
void schedule_cuda(TiledTotal& t) {
  const RVar block("block"), one("one");
  t.total.update().atomic().split(t.tiles, block, one, 1).gpu_blocks(block).gpu_threads(one);
  in_shared_memory(t.tile_count, {t.total, block}).gpu_threads(t.only);
  t.tile_count.update().atomic().reorder(t.only, t.owner).gpu_threads(t.owner);
  t.sums.compute_at(t.tile_count, t.owner).update().reorder(t.element, t.row).unroll(t.row);
  if (t.width == 1) return;
  t.sums.vectorize(t.element);
  t.sums.update().vectorize(t.element);
}

// A thread packs a run into bits, and then a warp stores the positions of one run at a time.
void schedule_cuda(Placed& p) {
  Stage stage = p.output.update()
                    .allow_race_conditions()
                    .unroll(p.elements.x)
                    .gpu_threads(p.elements.y)
                    .gpu_blocks(p.elements.z)
                    .never_partition_all();
  p.ends.compute_at(p.output, p.elements.y).unroll(p.ends.args()[0]);
  p.taken.compute_at(p.output, p.elements.y).unroll(p.taken.args()[0]);
  // These need no division.
  for (const int fields : {1, 2}) stage.specialize(p.fields == fields);
}

}  // namespace halation::generators::count
