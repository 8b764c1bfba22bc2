// Reductions on the CPU. Each runs on one thread, because the runtime spreads tiles over threads.
#include "generators/reduce/schedule.h"

#include <algorithm>

#include "contract/reduce.h"
#include "generators/common/layout.h"
#include "schedules/passes/prefetch.h"

namespace halation::generators::reduce {

using namespace Halide;

namespace {

constexpr struct {
  int strip_bytes = 32768;  // of one plane, read in one go
  int widest_strip = 8192;  // in elements, whose states are on the stack
  int planes = 8;           // read side by side: the prefetcher follows only so many streams
  // How far ahead to prefetch. Without it, the steps for each vector leave few loads in flight.
  int inner_bytes_ahead = 4096;
  int outer_bytes_ahead = 2048;
  int strip_bytes_ahead = 384;
  int widest_prefetched_step = 64;  // in elements: beyond it, most of what lies between is unused
} tuning;

// Each turn of `at` prefetches what it reads, which schedule_prefetches() moves ahead.
void prefetch(Stage stage, const Reduction& pass, const VarOrRVar& at, const VarOrRVar& from,
              int items_ahead = 0) {
  stage.prefetch(pass.input, at, from, items_ahead, PrefetchBoundStrategy::NonFaulting);
}

// A vector holds neighbouring outputs, and takes their whole runs. Only many dense planes are taken
// a few at a time, by a strip of vectors.
void schedule_outer(Reduction& pass, const Target& target) {
  const Var x("x"), y("y"), z("z"), strip("strip"), vector("vector"), lane("lane");
  const RDom r(0, pass.r.extent, "r");
  Func total("total");
  total(x, y, z) = pass.accumulator.identity;
  total(x, y, z) =
      pass.accumulator.append(state_of(total(x, y, z)), state_of(pass.term(x, y, z, r)));
  pass.output(x, y, z) = pass.accumulator.result(state_of(total(x, y, z)));

  // The lowest level compares no vectors of i64.
  const bool is_scalar =
      std::ranges::count(total.types(), Int(64)) > 0 && !target.has_feature(Target::AVX2);
  // Two of AVX2's vectors make a cache line, which then takes one prefetch and one turn of a loop.
  const int vector_bytes = target.has_feature(Target::AVX2) ? contract::reduce::cpu_vector_bytes
                                                            : target.natural_vector_size<uint8_t>();
  const int lanes = is_scalar ? 1 : vector_bytes / pass.input.type().bytes();
  const int widest = std::min(tuning.widest_strip, tuning.strip_bytes / pass.input.type().bytes());
  const Expr width = pass.output.output_buffers()[0].width();
  const Expr vectors_fit = width >= lanes;
  const Expr dense = pass.x.stride == 1;
  const Expr many = pass.r.extent > tuning.planes;
  const Expr close = pass.x.stride <= tuning.widest_prefetched_step &&
                     pass.r.stride <= pass.x.stride / pass.r.extent;

  total.compute_at(pass.output, strip).bound_storage(x, widest).store_in(MemoryType::Stack);
  Stage(total).specialize(vectors_fit).vectorize(x, lanes, TailStrategy::RoundUp);
  Stage accumulator = total.update().specialize(vectors_fit);
  accumulator.split(x, vector, lane, lanes, TailStrategy::RoundUp)
      .vectorize(lane)
      .reorder(lane, r, vector);
  Stage planes = accumulator.specialize(dense);
  const RVar group("group"), plane("plane");
  Stage strips = planes.specialize(many);
  strips.split(r, group, plane, tuning.planes, TailStrategy::GuardWithIf)
      .reorder(lane, plane, vector, group)
      .unroll(plane);
  prefetch(strips, pass, plane, vector,
           (tuning.strip_bytes_ahead - tuning.outer_bytes_ahead) / vector_bytes);
  prefetch(planes, pass, r, vector);
  Stage rows = accumulator.specialize(close);
  prefetch(rows, pass, vector, vector);

  // A few interleaved channels load whole vectors and shuffle them.
  std::vector<Expr> interleaved;
  const int max_channels = pass.input.type() == Float(32) ? contract::reduce::shuffled_channels : 4;
  for (int channels = 2; channels <= std::min(max_channels, lanes) && lanes >= 4; ++channels) {
    interleaved.push_back(pass.x.stride == channels && pass.r.extent == channels &&
                          pass.r.stride == 1);
    rows.specialize(interleaved.back()).unroll(r);
  }

  const auto spread = [&](Stage stage, const Expr& vectors) {
    stage.split(x, strip, x, vectors * lanes, TailStrategy::ShiftInwards)
        .vectorize(x, lanes, TailStrategy::RoundUp)
        .never_partition_all();
  };
  // Even strips, so that the last, which moves inwards, repeats little.
  const Expr strip_count = max((width + widest - 1) / widest, select(width % lanes == 0, 1, 2));
  const auto specialize_layouts = [&](Stage wide) {
    Stage planar = wide.specialize(dense);
    spread(planar.specialize(many), (width + strip_count * lanes - 1) / (strip_count * lanes));
    spread(planar, 1);
    spread(wide, 1);
    Stage near = wide.specialize(close);
    for (const Expr& channels : interleaved) near.specialize(channels);
  };
  Stage wide = pass.output.specialize(vectors_fit);
  if (pass.accumulator.is_plain_without_flags) specialize_layouts(wide.specialize(pass.flags == 0));
  specialize_layouts(wide);
  pass.output.split(x, strip, x, 1);
}

// A vector holds partial states of one dense row, and is then folded in halves. The row's odd
// elements come first, so that every load is whole.
void schedule_inner(Reduction& pass) {
  const Var x("x"), y("y"), z("z"), lane("lane");
  const Accumulator& accumulator = pass.accumulator;
  const int lanes = contract::reduce::row_lanes(pass.input.type().bytes());

  const Expr head = (pass.r.extent - 1) % lanes + 1;
  const RDom step(0, (pass.r.extent - 1) / lanes, "step");
  Func partial("partial");
  const auto term = [&](const Expr& r) { return state_of(pass.term(x, y, z, r)); };
  const auto at = [&](const Expr& index) { return state_of(partial(index, x, y, z)); };
  const Accumulator::State first = term(lane);
  partial(lane, x, y, z) =
      accumulator.ignores_repeats ? first : select(lane < head, first, accumulator.identity);
  partial(lane, x, y, z) = accumulator.append(at(lane), term(head + step * lanes + lane));
  const Var vector("vector");
  partial.compute_at(pass.output, x)
      .split(lane, vector, lane, lanes, TailStrategy::RoundUp)
      .vectorize(lane);
  prefetch(partial, pass, vector, vector);
  prefetch(partial.update().vectorize(lane), pass, step, step);

  for (int half = lanes / 2; half > 0; half /= 2) {
    Func halved("halved" + std::to_string(half));
    halved(lane, x, y, z) = accumulator.combine(at(lane), at(lane + half));
    halved.compute_at(pass.output, x).vectorize(lane);
    partial = halved;
  }
  pass.output(x, y, z) = accumulator.result(at(0));
  Stage dense = pass.output.specialize(pass.r.stride == 1);
  if (accumulator.is_plain_without_flags) dense.specialize(pass.flags == 0);
  pass.output.specialize_fail("the rows are not dense");
}

// A vector holds neighbouring outputs whose rows are short and dense. A few elements of each are
// loaded at once and transposed, which takes far fewer steps than gathering them.
void schedule_short_rows(Reduction& pass, const Target& target) {
  using contract::reduce::vec4;
  const Var x("x"), y("y"), z("z"), element("element"), part("part"), vector("vector");
  const Accumulator& accumulator = pass.accumulator;
  // The last part moves inwards.
  const auto start = [&](const Expr& index) { return min(index * vec4, pass.r.extent - vec4); };
  Func parts("parts"), total("total");
  // The max() keeps a row's offset in its vector apart, so that it is worked out only once.
  const int lanes = target.natural_vector_size(pass.input.type());
  const Expr row = pass.offset(x / lanes * lanes, y, z, 0) + x % lanes * max(pass.x.stride, 0);
  parts(element, x, y, z, part) = pass.input(row + start(part) + element);

  // One step takes a whole part, so that Halide shuffles all its elements out of the same loads.
  const RDom step(0, (pass.r.extent + vec4 - 1) / vec4, "step");
  total(x, y, z) = accumulator.identity;
  Accumulator::State state = state_of(total(x, y, z));
  for (int index = 0; index < vec4; ++index) {
    const Expr position = start(step) + index;
    const Accumulator::State term = accumulator.term({parts(index, x, y, z, step), {}, position});
    state = accumulator.append(state,
                               accumulator.ignores_repeats
                                   ? term
                                   : select(position >= step * vec4, term, accumulator.identity));
  }
  total(x, y, z) = state;
  pass.output(x, y, z) = accumulator.result(state_of(total(x, y, z)));

  require_extent_multiple(pass.output.output_buffers()[0], 0, lanes);
  pass.output.split(x, vector, x, lanes, TailStrategy::RoundUp).vectorize(x).never_partition_all();
  prefetch(pass.output, pass, vector, vector);
  // Steps, not memory, limit this kernel, so every fold gains by knowing that it has no flags.
  pass.output.specialize(pass.flags == 0);
  total.compute_at(pass.output, vector).bound_extent(x, lanes).vectorize(x);
  total.update().reorder(x, step).vectorize(x).never_partition_all();
  parts.compute_at(total, step).reorder_storage(x, element).vectorize(element).unroll(x);
}

}  // namespace

void schedule_cpu(Reduction& pass, const Target& target, Layout layout) {
  if (layout == Layout::outer) {
    schedule_outer(pass, target);
  } else if (layout == Layout::short_rows) {
    schedule_short_rows(pass, target);
  } else {
    schedule_inner(pass);
  }
}

void schedule_prefetches(const Pipeline& pipeline, Layout layout) {
  prefetch_into_cache(
      pipeline, layout == Layout::outer ? tuning.outer_bytes_ahead : tuning.inner_bytes_ahead);
}

void schedule_cpu(Grey& g, const Target& target) {
  const Var vector("vector");
  g.output
      .split(g.word, vector, g.word, target.natural_vector_size<uint32_t>(),
             TailStrategy::ShiftInwards)
      .vectorize(g.word)
      .prefetch(g.input, vector, vector, 0, PrefetchBoundStrategy::NonFaulting);
}

void schedule_cpu(Epilogue& f, const Target& /*target*/) {
  using contract::reduce::LastState;
  Stage real =
      f.output.specialize(f.settings.result == static_cast<int>(contract::reduce::Result::real));
  for (const LastState state : {LastState::real, LastState::scaled_sum, LastState::product}) {
    real.specialize(f.settings.state == static_cast<int>(state));
  }
  f.output.specialize(f.settings.divisor == Expr(1.0))
      .specialize(f.settings.state == static_cast<int>(LastState::wide_integer));
}

}  // namespace halation::generators::reduce
