// Threshold-count on the CPU. Each kernel runs on one thread, over a chunk that the runtime keeps
// small enough for the cache.
#include "generators/count/schedule.h"

#include "schedules/tuning/count.h"
#include "schedules/typed.h"

namespace halation::generators::count {

using namespace Halide;

namespace {

namespace tuned = tuning::count::cpu;

}  // namespace

// The lookups in the area miss the cache. They get a loop that does nothing else, so that many are
// in flight at once.
void schedule_cpu(EventSelection& s, const Target& target) {
  const Var batch("batch");
  const EventInputs& in = s.inputs;
  const bool narrow = in.value.candidates.size() == 1;
  const int size = narrow ? tuned::batch : tuned::strided_batch;
  const int lanes = target.natural_vector_size(narrow ? UInt(8) : UInt(32));
  s.selected.specialize(s.selected.output_buffer().width() >= size)
      .split(s.event, batch, s.event, size, TailStrategy::ShiftInwards)
      .vectorize(s.event, lanes);
  s.selected.split(s.event, batch, s.event, size, TailStrategy::GuardWithIf);
  const auto staged = [&](Func stage) {
    return stage.compute_at(s.selected, batch)
        .bound_storage(s.event, size)
        .store_in(MemoryType::Stack);
  };

  specialize_types(staged(s.cell).vectorize(s.event, lanes, TailStrategy::GuardWithIf), {in.x});
  specialize_types(staged(s.threshold).unroll(s.event, tuned::unroll, TailStrategy::GuardWithIf),
                   {in.area});
  if (narrow) return;
  specialize_types(staged(s.value).unroll(s.event, tuned::unroll, TailStrategy::GuardWithIf),
                   {in.value});
}

void schedule_cpu(ValueSelection& s, const Target& target) {
  const int lanes = std::max(16, target.natural_vector_size(s.type));
  s.selected.specialize(s.selected.output_buffer().width() >= lanes)
      .vectorize(s.event, lanes, TailStrategy::ShiftInwards)
      .specialize(s.has_map);
}

// Vector code finds a batch of slots, and a scalar loop increments them.
void schedule_cpu(SerialBins& b, const Target& target) {
  const Typed& attribute = b.binning.attribute;
  b.totals.update().unroll(b.events.x, tuned::unroll);
  b.slot.compute_at(b.totals, b.events.y);
  for (int type = 0; const ImageParam& column : attribute.candidates) {
    b.slot.specialize(attribute.choice == type++)
        .specialize(b.fills_a_batch)
        .vectorize(b.item, target.natural_vector_size<int32_t>())
        .specialize(column.dim(0).stride() == 1);
  }
  b.slot.specialize_fail("no such type");
}

// The lanes are a cache line of bytes.
void schedule_cpu(StreamedTotal& t) {
  t.total.update().unscheduled();
  t.sums.compute_root().vectorize(t.lane).bound(t.lane, 0, t.lanes);
  t.sums.update(0).reorder(t.lane, t.part.x, t.part.y).vectorize(t.lane);
  t.sums.update(1).reorder(t.lane, t.rest.x, t.rest.y).vectorize(t.lane);
  t.bytes.compute_at(t.sums, t.part.x).vectorize(t.lane);
  t.bytes.update().reorder(t.lane, t.line.x, t.line.y).vectorize(t.lane).unroll(t.line.x);
}

// A word's stores go one after another, so the race that Halide fears is the overwriting intended.
// A record of a few words moves as one vector.
void schedule_cpu(Take& t) {
  const OutputImageParam output = t.taken.output_buffer();
  const Expr fields = output.width();
  if (!t.records.empty()) {
    const Expr dense = t.records[0].dim(1).stride() == 1 && output.dim(1).stride() == 1;
    t.taken.specialize(fields == 1 && dense && output.height() >= tuned::unroll)
        .unroll(t.place, tuned::unroll, TailStrategy::ShiftInwards);
  }
  for (const int count : {1, 2, 4, 8}) {
    Stage records = t.taken.specialize(fields == count);
    if (count > 1) records.vectorize(t.field, count);
    records.unroll(t.place, tuned::unroll / 2, TailStrategy::GuardWithIf);
  }
}

}  // namespace halation::generators::count
