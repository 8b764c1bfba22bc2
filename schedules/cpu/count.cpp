// Threshold-count on the CPU. Each kernel runs on one thread, over a piece that the runtime keeps
// small enough for the cache.
#include "schedules/count.h"

#include "runtime/count/contract.h"
#include "schedules/cpu/prefetch.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int batch = 256;           // events that pass through each step together
  int unroll = 8;            // of the scalar loops
  int summed_vectors = 128;  // of bytes, before they are widened; at most 255
  int bytes_ahead = 2048;
} tuning;

void compute_in_batches(Func step, const Var& event, const LoopLevel& batch) {
  step.compute_at(batch).bound_storage(event, tuning.batch).store_in(MemoryType::Stack);
}

void prefetch(Stage stage, const ImageParam& column, const Var& at) {
  stage.prefetch(column, at, at, 0, PrefetchBoundStrategy::NonFaulting);
}

}  // namespace

// The lookups in the area miss the cache. They get a loop that does nothing else, so that many are
// in flight at once.
void schedule_cpu(EventSelection& s, const Target& target) {
  const Var batch("batch");
  const int lanes = target.natural_vector_size<int32_t>();
  const EventInputs& in = s.inputs;
  Stage whole = s.selected.specialize(s.selected.output_buffer().width() >= tuning.batch)
                    .split(s.event, batch, s.event, tuning.batch, TailStrategy::ShiftInwards)
                    .vectorize(s.event, lanes);
  s.selected.split(s.event, batch, s.event, tuning.batch, TailStrategy::GuardWithIf);
  const LoopLevel at(s.selected, batch);

  compute_in_batches(s.cell, s.event, at);
  s.cell.vectorize(s.event, lanes, TailStrategy::GuardWithIf);
  specialize_types(s.cell, {in.x});
  compute_in_batches(s.threshold, s.event, at);
  s.threshold.unroll(s.event, tuning.unroll, TailStrategy::GuardWithIf);
  specialize_types(s.threshold, {in.area});
  if (in.value.candidates.size() == 1) {
    prefetch(s.cell, in.x.candidates[0], s.event);
    prefetch(s.cell, in.y.candidates[0], s.event);
    prefetch(whole, in.value.candidates[0], s.event);
    return;
  }
  compute_in_batches(s.value, s.event, at);
  s.value.unroll(s.event, tuning.unroll, TailStrategy::GuardWithIf);
  specialize_types(s.value, {in.value});
}

void schedule_cpu(ValueSelection& s, const Target& target) {
  const int lanes = std::max(16, target.natural_vector_size(s.type));
  s.selected.specialize(s.selected.output_buffer().width() >= lanes)
      .vectorize(s.event, lanes, TailStrategy::ShiftInwards)
      .specialize(s.has_map);
}

// Vector code finds a batch of slots, and a scalar loop increments them.
void schedule_cpu(SerialBins& b, const Target& target) {
  const RVar batch("batch"), few("few"), within("within");
  const Typed& attribute = b.binning.attribute;
  b.totals.update()
      .split(b.events, batch, within, tuning.batch, TailStrategy::GuardWithIf)
      .split(within, few, within, tuning.unroll)
      .unroll(within);
  // Some CPUs let no load pass a store whose address is unknown, so a few slots are read first.
  b.slot.in()
      .compute_at(b.totals, few)
      .bound_storage(b.binning.event, tuning.unroll)
      .store_in(MemoryType::Register)
      .unroll(b.binning.event, tuning.unroll, TailStrategy::GuardWithIf);
  compute_in_batches(b.slot, b.binning.event, {b.totals, batch});
  b.slot.vectorize(b.binning.event, target.natural_vector_size<int32_t>(),
                   TailStrategy::GuardWithIf);
  for (int type = 0; const ImageParam& column : attribute.candidates) {
    prefetch(b.slot.specialize(attribute.choice == type++).specialize(column.dim(0).stride() == 1),
             column, b.binning.event);
  }
}

// A vector of bytes counts a stretch of a row. The last vector of a row moves inwards, and leaves
// out the lanes that were counted already.
void schedule_cpu(Total& t, const Target& target) {
  const Var lane("lane"), stretch("stretch");
  const int lanes = target.natural_vector_size<uint8_t>();
  const Expr width = t.input.width();
  const Expr vectors = width / lanes;

  RDom step(0, tuning.summed_vectors, "step");
  const Expr vector = stretch * tuning.summed_vectors + step;
  step.where(vector < vectors);
  Func bytes("bytes");
  bytes(lane, stretch, t.y) +=
      t.hits(unsafe_promise_clamped(vector * lanes + lane, 0, width - 1), t.y);

  const RDom part(0, (vectors + tuning.summed_vectors - 1) / tuning.summed_vectors, 0,
                  t.input.height(), "part");
  const RDom row(0, t.input.height(), "row");
  const Expr last = width - lanes + lane;
  Func sums("sums");
  sums(lane) += t.count_in(bytes(lane, part.x, part.y));
  sums(lane) += t.count_in(t.hits(last, row) & cast<uint8_t>(last >= vectors * lanes));
  const RDom each(0, lanes, "each");
  t.total(0) += cast<int64_t>(sums(each));

  t.total.update().unscheduled();
  sums.compute_root().vectorize(lane).bound(lane, 0, lanes);
  sums.update(0).reorder(lane, part.x, part.y).vectorize(lane);
  sums.update(1).reorder(lane, row).vectorize(lane);
  bytes.compute_at(sums, part.x).vectorize(lane);
  bytes.update().reorder(lane, step).vectorize(lane);
}

// A word's stores go one after another, so the race that Halide fears is the overwriting intended.
void schedule_cpu(SerialPositions& p) {
  p.starts.compute_root().update(0).unscheduled();
  p.starts.update(1).unscheduled();
  p.positions.update().allow_race_conditions().vectorize(p.lanes.x);
}

// A record of a few words moves as one vector.
void schedule_cpu(Take& t) {
  const Expr fields = t.taken.output_buffer().width();
  for (const int count : {1, 2, 4, 8}) {
    Stage records = t.taken.specialize(fields == count);
    if (count > 1) records.vectorize(t.field, count);
    records.unroll(t.place, tuning.unroll / 2, TailStrategy::GuardWithIf);
  }
}

void schedule_count_prefetches(const Pipeline& pipeline) {
  prefetch_into_cache(pipeline, tuning.bytes_ahead);
}

}  // namespace halation
