// Threshold-count on the CPU. Each kernel runs on one thread, over a chunk that the runtime keeps
// small enough for the cache.
#include "generators/count/schedule.h"

#include "contract/count.h"

namespace halation::generators::count {

using namespace Halide;

namespace {

// Prefetches were no faster than these sizes without them.
constexpr struct {
  // Events that pass through each step together. The steps of a small batch overlap in the core.
  int batch = 64;
  int strided_batch = 256;
  int unroll = 8;   // of the scalar loops
  int streams = 4;  // parts of a row of bytes, read side by side: one alone gets half the bandwidth
} tuning;

}  // namespace

int cpu_batch_size() {
  return tuning.batch;
}

// The lookups in the area miss the cache. They get a loop that does nothing else, so that many are
// in flight at once.
void schedule_cpu(EventSelection& s, const Target& target) {
  const Var batch("batch");
  const EventInputs& in = s.inputs;
  const bool narrow = in.value.candidates.size() == 1;
  const int size = narrow ? tuning.batch : tuning.strided_batch;
  const int lanes = target.natural_vector_size(narrow ? UInt(8) : UInt(32));
  s.selected.specialize(s.selected.output_buffer().width() >= size)
      .split(s.event, batch, s.event, size, TailStrategy::ShiftInwards)
      .vectorize(s.event, lanes);
  s.selected.split(s.event, batch, s.event, size, TailStrategy::GuardWithIf);
  const auto staged = [&](Func step) {
    return step.compute_at(s.selected, batch)
        .bound_storage(s.event, size)
        .store_in(MemoryType::Stack);
  };

  specialize_types(staged(s.cell).vectorize(s.event, lanes, TailStrategy::GuardWithIf), {in.x});
  specialize_types(staged(s.threshold).unroll(s.event, tuning.unroll, TailStrategy::GuardWithIf),
                   {in.area});
  if (narrow) return;
  specialize_types(staged(s.value).unroll(s.event, tuning.unroll, TailStrategy::GuardWithIf),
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
  b.totals.update().unroll(b.events.x, tuning.unroll);
  b.slot.compute_at(b.totals, b.events.y);
  for (int type = 0; const ImageParam& column : attribute.candidates) {
    b.slot.specialize(attribute.choice == type++)
        .specialize(b.fills_a_batch)
        .vectorize(b.item, target.natural_vector_size<int32_t>())
        .specialize(column.dim(0).stride() == 1);
  }
  b.slot.specialize_fail("no such type");
}

// A cache line of bytes counts a stretch of each of a row's streams. The lines left over come one
// by one, and the last moves inwards, without the lanes that were counted already.
void schedule_cpu(Total& t, const Target& /*target*/) {
  const Var lane("lane"), stretch("stretch");
  constexpr int lanes = contract::count::mask_padding;
  constexpr int stretch_lines = 255 / tuning.streams;
  const Expr width = t.input.width();
  const Expr rows = t.input.height();
  const Expr stream_lines = width / (lanes * tuning.streams);

  RDom step(0, tuning.streams, 0, stretch_lines, "step");
  const Expr line = stretch * stretch_lines + step.y;
  step.where(line < stream_lines);
  const Expr x = (step.x * stream_lines + line) * lanes + lane;
  Func bytes("bytes");
  bytes(lane, stretch, t.y) += t.hits(unsafe_promise_clamped(x, 0, width - 1), t.y);

  const RDom part(0, (stream_lines + stretch_lines - 1) / stretch_lines, 0, rows, "part");
  const Expr streamed = stream_lines * (lanes * tuning.streams);
  const RDom rest(0, (width - streamed + lanes - 1) / lanes, 0, rows, "rest");
  const Expr start = streamed + rest.x * lanes;
  const Expr moved = min(start, width - lanes) + lane;
  Func sums("sums");
  sums(lane) += t.count_in(bytes(lane, part.x, part.y));
  sums(lane) += t.count_in(t.hits(unsafe_promise_clamped(moved, 0, width - 1), rest.y) &
                           cast<uint8_t>(moved >= start));
  const RDom each(0, lanes, "each");
  t.total(0) += cast<int64_t>(sums(each));

  t.total.update().unscheduled();
  sums.compute_root().vectorize(lane).bound(lane, 0, lanes);
  sums.update(0).reorder(lane, part.x, part.y).vectorize(lane);
  sums.update(1).reorder(lane, rest.x, rest.y).vectorize(lane);
  bytes.compute_at(sums, part.x).vectorize(lane);
  bytes.update().reorder(lane, step.x, step.y).vectorize(lane).unroll(step.x);
}

// A word's stores go one after another, so the race that Halide fears is the overwriting intended.
void schedule_cpu(SerialPositions& p) {
  p.starts.compute_root().update(0).unscheduled();
  p.starts.update(1).unscheduled();
  p.positions.update().allow_race_conditions().vectorize(p.lanes.x);
}

// A record of a few words moves as one vector.
void schedule_cpu(Take& t) {
  const OutputImageParam output = t.taken.output_buffer();
  const Expr fields = output.width();
  if (t.records.defined()) {
    const Expr dense = t.records.dim(1).stride() == 1 && output.dim(1).stride() == 1;
    t.taken.specialize(fields == 1 && dense && output.height() >= tuning.unroll)
        .unroll(t.place, tuning.unroll, TailStrategy::ShiftInwards);
  }
  for (const int count : {1, 2, 4, 8}) {
    Stage records = t.taken.specialize(fields == count);
    if (count > 1) records.vectorize(t.field, count);
    records.unroll(t.place, tuning.unroll / 2, TailStrategy::GuardWithIf);
  }
}

}  // namespace halation::generators::count
